//! The activity table, with the content's changes and own words laid over it.

use super::Compiler;
use crate::content::defs::ActivityDef;
use crate::content::fingerprint::StepsPrint;
use crate::content::{Activities, Activity, ActivityKind, StepTemplate};
use crate::problem::{At, Code, Problem, quoted};

impl Compiler<'_> {
    pub(super) fn activities(&mut self, built_in: &[ActivityDef], own: &[ActivityDef]) -> Activities {
        let (mut activities, mut away) = (Activities::default(), None);
        for def in built_in {
            let kind = def.id.parse().unwrap_or(ActivityKind::Custom);
            let (steps, steps_print) = (Vec::new(), StepsPrint::of(&[]));
            let blank = Activity { kind, interaction_tag: None, requires_reservation: false, steps, steps_print };
            let activity = self.changed(blank, def, At::ROOT);
            if kind == ActivityKind::Away {
                away = Some((&def.id, activity));
            } else {
                activities.put(usize::MAX, &def.id, activity);
            }
        }

        // Changes to built-in activities come first, so that new words inherit them wherever they are listed.
        let mut own: Vec<(usize, &ActivityDef)> = own.iter().enumerate().collect();
        own.sort_by_key(|(_, def)| ActivityKind::changed_by(&def.id).is_none());
        for (index, def) in own {
            let at = At::Text("/activities").index(index);
            let is_built_in = ActivityKind::changed_by(&def.id).is_some();
            if is_built_in && def.like.is_some() {
                let message = format!("{} is built in, so it cannot be `like` another activity", quoted(&def.id));
                self.problems.push(Problem::new(Code::Contract, at.key("like"), message, "give it a new id"));
            }
            let model = if is_built_in { &def.id } else { def.like.as_deref().unwrap_or("custom") };
            if let Some((_, away)) = away.as_ref().filter(|(id, _)| **id == model) {
                activities.put(usize::MAX, &def.id, self.changed(away.clone(), def, at));
                continue;
            }
            let Some(model) = activities.names.find(Activities::spelling(model)) else { continue };
            let activity = self.changed(activities[model].clone(), def, at);
            if is_built_in {
                activities.rows[model.0 as usize] = activity;
            } else {
                activities.names.push(&def.id);
                activities.rows.push(activity);
            }
        }
        // A word of the content's own wins.
        if let Some((id, away)) = away.filter(|(id, _)| activities.names.find(id).is_none()) {
            activities.put(usize::MAX, id, away);
        }
        activities
    }

    fn changed(&mut self, mut activity: Activity, def: &ActivityDef, at: At) -> Activity {
        if let Some(steps) = &def.steps {
            let at = at.key("steps");
            let steps = steps.iter().enumerate().map(|(index, step)| StepTemplate {
                action_type: step.action_type.clone(),
                animation_tag: step.animation_tag.clone(),
                actions: self.actions(&step.actions, at.index(index)).into(),
            });
            activity.steps = steps.collect();
            activity.steps_print = StepsPrint::of(&activity.steps);
        }
        if let (Some(animation), Some(last)) = (&def.animation_tag, activity.steps.last_mut()) {
            last.animation_tag = Some(animation.clone());
        }
        activity.interaction_tag = def.interaction_tag.clone().or(activity.interaction_tag);
        activity.requires_reservation = def.requires_reservation.unwrap_or(activity.requires_reservation);
        activity
    }
}
