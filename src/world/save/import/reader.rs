//! Turns one NPC's record into a draft. What the content no longer has is left out, and what was edited is noted.

use super::matches::{ChainMatch, ItemMatch, Matches};
use super::values::{is_a_time, small};
use super::{under_way, values};
use crate::content::defs::Point;
use crate::content::{ItemId, LocationId};
use crate::time::{NEVER, Time};
use crate::world::api::failure::{Cause, Failure};
use crate::world::api::view::NpcState;
use crate::world::rules::upsets::{self, EDITED};
use crate::world::save::error::Unreadable;
use crate::world::save::format::{self, Ref};
use crate::world::save::numbers::{LegKind, Numbered, WANDERING_TO_THE_STORE};
use crate::world::tables::{
    Aim, Bookmark, BranchFrame, Choice, Cursor, Duty, Journey, Leg, Npc, Pacing, Posture, Purchase, Purpose, Slot,
    Stage, State, Target, Task, Ticket, Variables, Via,
};

/// What changed content does to one NPC.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Upset {
    /// Why an item that it holds or is making for ends its task.
    pub stops_for_an_item: Option<&'static str>,
    pub stands_up: bool,
    /// An item that it carries is gone or edited, so its body is placed again.
    pub has_another_load: bool,
    pub loses_its_interrupt: bool,
    /// Its block, its chain, the interior that those use, or a location on its way is gone or edited.
    pub leaves_its_block: bool,
}

impl Upset {
    pub fn ends_the_task(self) -> bool {
        self.stops_for_an_item.is_some() || self.loses_its_interrupt || self.leaves_its_block
    }
}

/// An NPC's share of each table, before it is checked against the others'.
pub struct Draft {
    /// Without its state.
    pub npc: Npc,
    pub state: State,
    pub purchase: Option<Purchase>,
    /// For when its task is cut short.
    pub bookmark: Bookmark,
    pub posture: Posture,
    pub step_claim: Option<Slot>,
    /// Each with the number of branches that were running when it was taken.
    pub chain_claims: Vec<(Slot, usize)>,
    pub carried: Vec<ItemId>,
    pub ticket: Option<Ticket>,
    pub review_at: Time,
    pub ends_at: Time,
    pub upset: Upset,
    /// Whether its times and points are ones that the rules could have made.
    pub has_sound_numbers: bool,
}

struct Reader<'a> {
    matches: &'a Matches,
    upset: Upset,
    has_sound_numbers: bool,
    runs_a_chain: bool,
    runs_an_edited_chain: bool,
    /// That of its block or interrupt.
    main_chain: Option<ChainMatch>,
}

pub fn read(matches: &Matches, record: &mut format::Npc) -> Result<Draft, Unreadable> {
    let mut reader = Reader {
        matches,
        upset: Upset::default(),
        has_sound_numbers: true,
        runs_a_chain: false,
        runs_an_edited_chain: false,
        main_chain: None,
    };
    let mut draft = reader.draft(record)?;
    let Reader { mut upset, runs_a_chain, runs_an_edited_chain, main_chain, .. } = reader;
    let is_rearranged = matches.locations.optional(record.location)?.is_some_and(|it| !it.has_the_same_interior);
    let follows_the_interior = matches!(&draft.state, State::Running(task) if upsets::follows_the_interior(task));
    let has_lost_its_action = runs_an_edited_chain || (is_rearranged && (runs_a_chain || follows_the_interior));
    upset.leaves_its_block |= main_chain.is_some_and(|chain| !chain.is_same || is_rearranged)
        || (has_lost_its_action && upset.stops_for_an_item.is_none());
    draft.upset = upset;
    draft.has_sound_numbers = reader.has_sound_numbers;
    Ok(draft)
}

impl Reader<'_> {
    /// Of several reasons for which an item stops the NPC, the first that is read counts.
    fn draft(&mut self, record: &mut format::Npc) -> Result<Draft, Unreadable> {
        let (phase, npc) = (NpcState::numbered(record.phase)?, self.npc(record)?);
        let posture = match record.seat {
            None => Posture::Standing,
            Some(format::Slot { item: 0, .. }) => Posture::Seated(None),
            seat => Posture::Seated(self.claim(seat)?),
        };
        let (step_claim, task) = (self.claim(record.step_claim)?, self.task(&record.task, phase == NpcState::Active)?);
        let mut chain_claims = Vec::new();
        for (slot, place) in record.chain_claims.iter().zip(0..) {
            let depth = record.branches.iter().filter(|branch| branch.outer_claims <= place).count();
            chain_claims.extend(self.claim(Some(*slot))?.map(|slot| (slot, depth)));
        }
        let carried = record.carried.iter().map(|item| self.carried(*item, record.task.target));
        let carried = carried.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let variables = self.variables(record)?;
        let (purchase, variables) =
            (variables.purchase.clone(), (variables != Variables::default()).then(|| variables.into()));
        Ok(Draft {
            state: match phase {
                NpcState::Active => State::Running(Box::new(Task { variables, ..task })),
                NpcState::Retrying => State::Retrying(variables.filter(|_| purchase.is_none())),
                NpcState::Idle => State::Idle,
                NpcState::NoRoute => State::NoRoute,
                NpcState::Travelling => State::Travelling,
                NpcState::Waiting if npc.duty().is_some_and(|duty| !npc.is_at(duty.location)) => State::AtACrossing,
                NpcState::Waiting => State::Waiting,
                NpcState::Held => return Err(Unreadable::Senseless),
                NpcState::Queued => State::Queued,
                NpcState::Away => State::Away,
                NpcState::GaveUp => State::GaveUp,
                NpcState::Suspended => State::Suspended,
                NpcState::Despawned => State::Despawned,
                NpcState::Undecided => State::Undecided,
            },
            ticket: record.wait.map(|wait| self.ticket(wait)).transpose()?,
            review_at: record.review_at.map_or(NEVER, |time| self.time(time)),
            ends_at: record.ends_at.map_or(NEVER, |time| self.time(time)),
            bookmark: under_way::bookmark(self.matches, record)?,
            upset: Upset::default(),
            has_sound_numbers: true,
            npc,
            purchase,
            posture,
            step_claim,
            chain_claims,
            carried,
        })
    }

    fn time(&mut self, time: Time) -> Time {
        self.has_sound_numbers &= is_a_time(time);
        time
    }

    fn point(&mut self, point: Option<format::Point>) -> Option<Point> {
        let sound = point.map(Point::from).filter(|point| point.is_sound());
        self.has_sound_numbers &= sound.is_some() == point.is_some();
        sound
    }

    fn npc(&mut self, record: &mut format::Npc) -> Result<Npc, Unreadable> {
        let mut npc = Npc::default();
        let location = (record.location != 0).then(|| self.location(record.location)).transpose()?;
        npc.put_inside(location, self.point(record.position));
        npc.set_beside(self.target(record.beside)?);
        if let Some(journey) =
            record.journey.as_ref().map(|it| self.journey(it, record.task.since)).transpose()?.flatten()
        {
            npc.put_on_road(journey);
        }
        if let Some(duty) = record.duty.map(|duty| self.duty(duty)).transpose()?.flatten() {
            npc.set_purpose(Purpose::Duty(duty));
        }
        if let Some(interrupt) = self.matches.interrupts.optional(record.interrupt)? {
            npc.set_purpose(Purpose::Interrupt(Box::new(interrupt.id.clone())));
            self.main_chain = interrupt.chain;
            self.upset.loses_its_interrupt = interrupt.is_over;
        }
        record.early_reports.iter().for_each(|it| npc.set_early_reports(it.time, it.count));
        npc.set_move_in_force(record.move_in_force.map(|index| index as usize));
        npc.set_setbacks(small(record.setbacks)?);
        npc.set_failed_orders(small(record.failed_orders)?);
        if let Some(format::Failure { cause, action, detail, time }) = record.last_failure.take() {
            npc.set_last_failure(Failure { cause: Cause::numbered(cause)?, action, detail, time: self.time(time) });
        }
        self.has_sound_numbers &= under_way::has_sound_times(record);
        under_way::take(self.matches, record, &mut npc)?;
        Ok(npc)
    }

    fn location(&mut self, location: Ref) -> Result<LocationId, Unreadable> {
        let found = self.matches.locations.required(location)?;
        self.upset.leaves_its_block |= found.is_gone;
        Ok(found.id)
    }

    /// None if it is no timetable.
    fn journey(&mut self, record: &format::Journey, set_out_at: Time) -> Result<Option<Journey>, Unreadable> {
        record.stops.iter().try_for_each(|stop| self.location(*stop).map(drop))?;
        let journey = values::journey(self.matches, record, set_out_at)?;
        self.has_sound_numbers &= journey.is_some();
        Ok(journey)
    }

    fn duty(&mut self, record: format::Duty) -> Result<Option<Duty>, Unreadable> {
        let location = self.matches.locations.required(record.location)?;
        let block = self.matches.blocks.required(record.block)?.filter(|_| !location.is_gone);
        self.upset.leaves_its_block |= block.is_none();
        self.main_chain = block.and_then(|block| block.chain);
        Ok(block.map(|it| Duty {
            source: it.source,
            block: it.index,
            start: self.time(record.start),
            location: location.id,
        }))
    }

    fn ticket(&mut self, format::Wait { location, ticket, since }: format::Wait) -> Result<Ticket, Unreadable> {
        Ok(Ticket { location: self.location(location)?, number: ticket, since: self.time(since) })
    }

    fn stop_for(&mut self, item: ItemMatch) {
        self.upset.stops_for_an_item.get_or_insert(if item == ItemMatch::Gone {
            "the item was removed"
        } else {
            EDITED
        });
    }

    fn claim(&mut self, slot: Option<format::Slot>) -> Result<Option<Slot>, Unreadable> {
        let Some(slot) = slot else { return Ok(None) };
        let (found, index) = (*self.matches.items.required(slot.item)?, small(slot.index)?);
        match found {
            ItemMatch::Same(item) => Ok(Some(Slot { item, index })),
            ItemMatch::Rearranged(item) => {
                self.stop_for(found);
                self.upset.stands_up = true;
                Ok(Some(Slot { item, index }))
            }
            ItemMatch::Evicting(_) | ItemMatch::Gone => {
                self.stop_for(found);
                Ok(None)
            }
        }
    }

    fn target(&self, target: Option<Ref>) -> Result<Option<Target>, Unreadable> {
        let Some(target) = target else { return Ok(None) };
        Ok(self.matches.items.optional(target)?.map_or(Some(Target::GamesOwn), |item| item.id().map(Target::Item)))
    }

    fn cursor(&mut self, record: format::Cursor, is_running: bool) -> Result<Cursor, Unreadable> {
        let chain = self.matches.chains.optional(record.chain)?;
        if let Some(chain) = chain.filter(|_| is_running) {
            self.runs_a_chain = true;
            self.runs_an_edited_chain |= !chain.is_same;
        }
        Ok(Cursor { step: record.step, chain: chain.and_then(|chain| chain.id), action: record.action })
    }

    fn task(&mut self, record: &format::Task, is_running: bool) -> Result<Task, Unreadable> {
        if self.matches.items.optional(record.target.unwrap_or(0))? == Some(&ItemMatch::Gone) {
            self.stop_for(ItemMatch::Gone);
        }
        let numbered =
            |next, is_endless| Ok(Leg::Numbered { next: small(next)?, is_endless, is_in_vain: record.is_in_vain });
        let (leg, usual_pacing) = match LegKind::numbered(record.leg)? {
            LegKind::Only => (Leg::Only, Pacing::Normal),
            LegKind::Pursuit => (Leg::Pursuit, Pacing::SeekCurve),
            LegKind::Numbered => (numbered(record.next_waypoint, record.loops)?, Pacing::PatrolCurve),
            LegKind::Wander if record.wander_goal == WANDERING_TO_THE_STORE => {
                (numbered(record.wander_goal, true)?, Pacing::Slowing)
            }
            LegKind::Wander => (numbered(record.wander_goal, true)?, Pacing::Sprint),
            LegKind::Roam => (numbered(0, true)?, Pacing::Normal),
        };
        let aim = Aim {
            goal: self.point(record.goal),
            target: self.target(record.target)?,
            slot: record.slot.map(small).transpose()?,
            via: record
                .route
                .map(|route| {
                    Ok(Via {
                        route: small(route)?,
                        is_reversed: record.is_reversed,
                        points_done: small(record.points_done)?,
                    })
                })
                .transpose()?,
            sits: record.sits,
            leg,
            pacing: record.pacing.map_or(Ok(usual_pacing), Pacing::numbered)?,
        };
        // Only an NPC that has no task is at stage 0 between two seconds.
        let (cursor, stage) = (self.cursor(record.cursor, is_running)?, Stage::numbered(record.stage.max(1))?);
        Ok(Task {
            cursor,
            stage,
            aim,
            since: self.time(record.since),
            lap_since: self.time(record.lap_since),
            variables: None,
        })
    }

    fn carried(&mut self, item: Ref, aimed_at: Option<Ref>) -> Result<Option<ItemId>, Unreadable> {
        let found = *self.matches.items.required(item)?;
        if matches!(found, ItemMatch::Evicting(_) | ItemMatch::Gone) {
            self.upset.has_another_load = true;
            if aimed_at == Some(item) {
                self.stop_for(found);
            }
        }
        Ok(found.id())
    }

    fn variables(&mut self, record: &mut format::Npc) -> Result<Variables, Unreadable> {
        let mut branches = Vec::new();
        for &format::Branch { cursor, is_near, switched_at, .. } in &record.branches {
            branches.push(BranchFrame { cursor: self.cursor(cursor, true)?, is_near, switched_at });
        }
        let purchase = record.purchase.take().map(|it| Purchase {
            table: it.table.into(),
            item: it.item.into(),
            spot: self.point(it.spot),
            trading_table: it.trading_table.map(Into::into),
            depth: it.depth as usize,
        });
        let lacking = record.lacking.map(|cursor| self.cursor(cursor, true)).transpose()?;
        let choice = record.choice.map(|choice| self.choice(choice)).transpose()?;
        Ok(Variables {
            branches,
            choice,
            lacking,
            last_seen: self.point(record.last_seen),
            purchase,
            bound_for: record.bound_for.take().map(Into::into),
        })
    }

    fn choice(
        &mut self,
        format::Choice { duty, made_at, is_current, failed }: format::Choice,
    ) -> Result<Choice, Unreadable> {
        let chain = |chain| self.matches.chains.optional(chain).map(|found| found.and_then(|it| it.id));
        Ok(Choice { duty: chain(duty)?, failed: chain(failed)?, is_current, made_at: self.time(made_at) })
    }
}
