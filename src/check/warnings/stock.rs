//! Every kind of item that a town starts with or can make.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use crate::content::defs::ItemFilter;
use crate::content::{ChainId, Content, Id, ItemKind};
use crate::problem::{nearest, quoted};
use crate::work::count_a_row;

pub struct Stock<'a> {
    authored: Vec<&'a ItemKind>,
    /// Each with the chains that make it. None is the steps of an activity.
    made: Vec<(ItemKind, Vec<Option<ChainId>>)>,
    /// The names, types and tags of all of them.
    words: [BTreeSet<Id>; 3],
}

impl<'a> Stock<'a> {
    pub fn of(content: &'a Content) -> Self {
        let mut seen = HashSet::new();
        let kinds = content.items.rows.iter().map(|item| &item.kind).filter(|kind| seen.insert(Arc::as_ptr(kind)));
        let authored: Vec<&ItemKind> = kinds.map(|kind| &**kind).collect();
        let steps =
            content.activities.rows.iter().flat_map(|it| &it.steps).flat_map(|it| &*it.actions).map(|it| (None, it));
        let chains = content.chains.iter().flat_map(|(id, chain)| chain.actions.iter().map(move |it| (Some(id), it)));
        let mut outputs: Vec<_> =
            steps.chain(chains).filter_map(|(chain, it)| Some((it.output.as_ref()?, chain))).collect();
        outputs.sort_by_key(|(it, _)| (&it.name, &it.r#type, &it.tags));
        let alike = outputs.chunk_by(|(one, _), (other, _)| {
            (&one.name, &one.r#type, &one.tags) == (&other.name, &other.r#type, &other.tags)
        });
        let made: Vec<_> =
            alike.map(|all| (ItemKind::made_by(all[0].0), all.iter().map(|(_, chain)| *chain).collect())).collect();
        let [mut names, mut types, mut tags] = <[BTreeSet<Id>; 3]>::default();
        for kind in authored.iter().copied().chain(made.iter().map(|(kind, _)| kind)) {
            names.extend(kind.name.clone());
            types.extend(kind.r#type.clone());
            for tag in kind.tags.iter().flatten() {
                tags.extend(tag.match_indices('.').map(|(end, _)| Id::from(&tag[..end])).chain([tag.clone()]));
            }
        }
        Self { authored, made, words: [names, types, tags] }
    }

    pub fn authored(&self, filter: &ItemFilter) -> impl Iterator<Item = &ItemKind> {
        self.authored.iter().copied().filter(move |kind| kind.passes(filter))
    }

    pub fn makers(&self, filter: &ItemFilter) -> impl Iterator<Item = Option<ChainId>> {
        let fitting = self.made.iter().filter(move |(kind, _)| kind.passes(filter));
        fitting.flat_map(|(_, chains)| chains).copied().inspect(|_| count_a_row())
    }

    /// Each key of the filter that no item fits, with its value and "did you mean `coal`? Else ", or nothing.
    pub fn strangers<'f>(&self, filter: &'f ItemFilter) -> impl Iterator<Item = (&'static str, &'f Id, String)> {
        let keys =
            [("name", &filter.name), ("type", &filter.r#type), ("tag", &filter.tag)].into_iter().zip(&self.words);
        keys.filter_map(|((key, wanted), known)| {
            let wanted = wanted.as_ref().filter(|it| !known.contains(*it))?;
            let guess = nearest(wanted, known.iter().map(Id::as_str))
                .map(|near| format!("did you mean {}? Else ", quoted(near)));
            Some((key, wanted, guess.unwrap_or_default()))
        })
    }
}
