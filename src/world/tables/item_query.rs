//! What kind of item is wanted. Where it lies, who owns it and who holds it play no part.

use std::borrow::Borrow;

use crate::content::defs::ItemFilter;
use crate::content::{Id, Item, ItemId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemRequirement {
    Anything,
    Seats,
    Portable,
    Exactly(ItemId),
}

/// A search borrows its names, and a table that keeps a query owns them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ItemQuery<Name = Id> {
    pub tag: Option<Name>,
    pub name: Option<Name>,
    pub r#type: Option<Name>,
    pub point_of_interest: Option<Name>,
    pub requirement: ItemRequirement,
}

impl<'a> ItemQuery<&'a Id> {
    #[inline]
    pub fn new(tag: Option<&'a Id>, filter: Option<&'a ItemFilter>, requirement: ItemRequirement) -> Self {
        Self {
            tag,
            name: filter.and_then(|it| it.name.as_ref()),
            r#type: filter.and_then(|it| it.r#type.as_ref()),
            point_of_interest: filter.and_then(|it| it.point_of_interest.as_ref()),
            requirement,
        }
    }

    pub fn owned(self) -> ItemQuery {
        ItemQuery {
            tag: self.tag.cloned(),
            name: self.name.cloned(),
            r#type: self.r#type.cloned(),
            point_of_interest: self.point_of_interest.cloned(),
            requirement: self.requirement,
        }
    }
}

impl<Name: Borrow<Id>> ItemQuery<Name> {
    #[inline]
    pub fn matches(&self, id: ItemId, item: &Item) -> bool {
        let is_able = match self.requirement {
            ItemRequirement::Anything => true,
            ItemRequirement::Seats => item.has_seats(),
            ItemRequirement::Portable => item.is_portable(),
            ItemRequirement::Exactly(wanted) => wanted == id,
        };
        is_able
            && self.tag.as_ref().is_none_or(|tag| item.has_tag(tag.borrow()))
            && self.name.as_ref().is_none_or(|name| item.kind.name.as_ref() == Some(name.borrow()))
            && self.r#type.as_ref().is_none_or(|kind| item.kind.r#type.as_ref() == Some(kind.borrow()))
            && self.point_of_interest.as_ref().is_none_or(|it| item.point_of_interest(it.borrow()).is_some())
    }
}
