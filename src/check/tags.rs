//! Finds every tag that content writes, and where.

use crate::content::defs::{Action, ActivityDef, ItemFilter, RuleDefs, ScheduleDef, SeatsDef, entries};
use crate::content::{Content, Id, ItemKind};
use crate::problem::At;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Animation,
    /// An interaction tag that an item has.
    Carried,
    /// An interaction tag that is looked for, and so may be only the leading segments of an item's.
    Sought,
}

pub struct Mention<'d, 'p> {
    pub tag: &'d str,
    pub role: Role,
    pub at: At<'p>,
    /// The warnings that are meant there.
    pub allow: [&'d Option<Vec<String>>; 2],
}

pub struct Walker<'d, F> {
    visit: F,
    allow: [&'d Option<Vec<String>>; 2],
}

impl<'d, F: FnMut(Mention<'d, '_>)> Walker<'d, F> {
    pub fn new(visit: F) -> Self {
        Self { visit, allow: [&None; 2] }
    }

    pub fn content(&mut self, content: &'d Content, defs: &'d RuleDefs) {
        for (index, location) in content.locations.rows.iter().enumerate() {
            self.sought(&location.interior().staffed_by, At::Text("/locations").index(index).key("staffed_by"));
        }
        for (index, item) in content.items.rows.iter().enumerate() {
            self.item(&item.kind, At::Text("/items").index(index));
        }
        for (index, count) in defs.facts.iter().enumerate().filter_map(|(index, it)| Some((index, it.counts.as_ref()?)))
        {
            let at = format!("/facts/{index}/counts");
            self.sought(&count.working_at, At::Text(&at).key("working_at"));
            self.filter(&count.items, At::Text(&at).key("items"));
        }
        self.activities(&defs.activities);
        for (index, chain) in defs.chains.iter().enumerate() {
            self.actions(&chain.actions, At::Text("/chains").index(index));
        }
        for (index, need) in defs.needs.iter().enumerate() {
            for (listed, way) in need.met_by.iter().enumerate() {
                self.allow = [&way.allow, &None];
                let at = format!("/needs/{index}/met_by/{listed}");
                self.both(&way.interaction_tag, &way.animation_tag, At::Text(&at));
            }
        }
        for (index, schedule) in defs.schedules.iter().enumerate() {
            self.schedule(schedule, At::Text("/schedules").index(index));
        }
    }

    pub fn schedule(&mut self, schedule: &'d ScheduleDef, at: At) {
        for (index, block) in schedule.blocks.iter().enumerate() {
            self.allow = [&schedule.allow, &block.allow];
            self.both(&block.interaction_tag, &block.animation_tag, at.key("blocks").index(index));
        }
    }

    pub fn activities(&mut self, activities: &'d [ActivityDef]) {
        for (index, activity) in activities.iter().enumerate() {
            let at = At::Text("/activities").index(index);
            self.both(&activity.interaction_tag, &activity.animation_tag, at);
            for (index, step) in entries(&activity.steps) {
                self.animation(&step.animation_tag, at.key("steps").index(index).key("animation_tag"));
                self.actions(&step.actions, at.key("steps").index(index));
            }
        }
    }

    pub fn item(&mut self, item: &'d ItemKind, at: At) {
        self.carried(item.tags.as_deref().unwrap_or_default(), at.key("tags"));
        if let Some(SeatsDef::Listed(seats)) = &item.seats {
            for (index, seat) in seats.iter().enumerate() {
                self.animation(&seat.mount_animation, at.key("seats").index(index).key("mount_animation"));
                self.animation(&seat.dismount_animation, at.key("seats").index(index).key("dismount_animation"));
            }
        }
        for (index, point) in entries(&item.points_of_interest) {
            self.animation(&point.animation_tag, at.key("points_of_interest").index(index).key("animation_tag"));
        }
    }

    fn actions(&mut self, actions: &'d [Action], owner: At) {
        let list = owner.key("actions");
        for (index, action) in actions.iter().enumerate() {
            let at = list.index(index);
            self.filter(&action.item, at.key("item"));
            self.filter(&action.consumes, at.key("consumes"));
            if let Some(endpoint) = &action.endpoint {
                self.animation(&endpoint.animation_tag, at.key("endpoint").key("animation_tag"));
            }
            if let Some(output) = &action.output {
                self.carried(&output.tags, at.key("output").key("tags"));
            }
        }
    }

    fn filter(&mut self, filter: &'d Option<ItemFilter>, at: At) {
        if let Some(filter) = filter {
            self.sought(&filter.tag, at.key("tag"));
        }
    }

    fn both(&mut self, interaction: &'d Option<Id>, animation: &'d Option<String>, owner: At) {
        self.sought(interaction, owner.key("interaction_tag"));
        self.animation(animation, owner.key("animation_tag"));
    }

    pub fn sought(&mut self, tag: &'d Option<Id>, at: At) {
        self.mention(tag.as_deref().unwrap_or_default(), Role::Sought, at);
    }

    fn animation(&mut self, tag: &'d Option<String>, at: At) {
        self.mention(tag.as_deref().unwrap_or_default(), Role::Animation, at);
    }

    fn carried(&mut self, tags: &'d [Id], at: At) {
        for (index, tag) in tags.iter().enumerate() {
            self.mention(tag, Role::Carried, at.index(index));
        }
    }

    fn mention(&mut self, tag: &'d str, role: Role, at: At) {
        if !tag.is_empty() {
            (self.visit)(Mention { tag, role, at, allow: self.allow });
        }
    }
}
