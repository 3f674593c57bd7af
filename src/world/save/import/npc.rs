//! One NPC's record. What the content no longer has is left out, and whatever was edited under the NPC is noted.

use super::changes::{Fate, Kind};
use super::common::{set_fact, small, sound_point};
use super::matches::{ChainMatch, ItemMatch, Matches};
use super::resume::EDITED;
use super::{Imported, body, require};
use crate::content::defs::Point;
use crate::content::{Fingerprints, ItemId, Level, LocationId, NpcId};
use crate::time::Time;
use crate::world::geometry;
use crate::world::save::Unreadable;
use crate::world::save::format::{self, Ref};
use crate::world::save::numbers::{LegKind, Numbered};
use crate::world::state::*;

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

/// Turns one NPC's refs into indexes, and notes what it finds of them.
struct Reader<'a> {
    matches: &'a Matches,
    upset: Upset,
    runs_a_chain: bool,
    runs_an_edited_chain: bool,
    /// That of its block or interrupt.
    main_chain: Option<ChainMatch>,
}

impl Imported {
    pub(super) fn take_npc(&mut self, mut record: format::Npc) -> Result<(), Unreadable> {
        let mut facts = FactBook::EMPTY;
        for setting in std::mem::take(&mut record.facts) {
            set_fact(&mut facts, setting, &self.world.content, &mut self.matches)?;
        }
        let (npc, mut upset) = Reader::read(&self.matches, &mut record, facts)?;
        let Some(id) = self.world.content.npcs.names.find(&record.id) else {
            self.matches.note(Kind::Npc, &record.id, Fate::Removed);
            return self.take_departed(record, npc);
        };
        require(!std::mem::replace(&mut self.is_known[id.0 as usize], true))?;
        upset.leaves_its_block |= npc.need().is_some_and(|need| !self.world.content.npcs[id].has_need(need));
        self.world.state.npcs[id.0 as usize] = npc;
        self.take_gauges(id, &record.gauges)?;
        self.join_interrupts(id, &record.memberships)?;
        self.pick_up_the_load(id);
        if let Some(body) = record.body.take().filter(|_| self.has_a_link) {
            self.world.bodies.insert(id, body::body(body)?);
            self.world.state.npcs[id.0 as usize].is_embodied = true;
        }

        if upset.ends_the_task() {
            self.cut_the_task_short(id, record)?;
        } else {
            let location = self.world.npc(id).location.filter(|_| record.is_tracking);
            self.world.state.trackers.extend(location.map(|location| (location, id)));
            self.roads.extend(record.journey.map(|journey| (id, journey.fingerprint)));
        }
        if upset != Upset::default() {
            self.upsets.push((id, upset));
        }
        Ok(())
    }

    fn take_gauges(&mut self, id: NpcId, gauges: &[format::Gauge]) -> Result<(), Unreadable> {
        require(gauges.len() == self.matches.needs.all().len())?;
        for (saved, need) in gauges.iter().zip(self.matches.needs.all()) {
            let gauge = Gauge {
                since: saved.since,
                level: Level(saved.level),
                rate: saved.rate,
                put_off_until: saved.put_off_until.unwrap_or(Time::MIN),
                gives_up_at: saved.gives_up_at.unwrap_or(Time::MIN),
            };
            require(gauge.is_sound(self.world.now()))?;
            if let Some(need) = need {
                *self.world.gauge_mut(id, *need) = gauge;
            }
        }
        Ok(())
    }

    fn join_interrupts(&mut self, id: NpcId, memberships: &[format::Membership]) -> Result<(), Unreadable> {
        let State { npcs, interrupts, .. } = &mut self.world.state;
        let npc = &mut npcs[id.0 as usize];
        for membership in memberships {
            let name = &self.matches.interrupts.required(membership.interrupt)?.id;
            let members = &mut interrupts.get_mut(name).ok_or(Unreadable::Senseless)?.members;
            let is_new = members.insert(id, membership.mark.map(|mark| mark as usize)).is_none();
            require(is_new && npc.phase != Phase::Despawned)?;
            npc.rare_mut().interrupts.push(name.clone());
        }
        Ok(())
    }

    /// An item cannot be in two hands, nor in any once it has been removed.
    fn pick_up_the_load(&mut self, id: NpcId) {
        let State { npcs, stock, .. } = &mut self.world.state;
        npcs[id.0 as usize].edit_rare(|rare| {
            rare.carried.retain(|item| {
                let is_at_hand = matches!(stock.moved.get(item), None | Some(Whereabouts::At(..)));
                stock.moved.extend(is_at_hand.then_some((*item, Whereabouts::Carried(id))));
                is_at_hand
            });
        });
    }

    /// Format 1 does not say how far along a route a walk has got, so the route is taken as it is now.
    fn place_on_its_route(&self, id: NpcId) -> Option<Point> {
        let (world, npc) = (&self.world, self.world.npc(id));
        let is_unknown =
            self.matches.prints == Fingerprints::Format1 && npc.task.aim.via.is_some() && world.is_walking(npc);
        let [gone, whole] = [world.now(), npc.ends_at].map(|time| time.saturating_sub(npc.task.since) as f64);
        let share = is_unknown.then(|| (gone / whole.max(1.0)).clamp(0.0, 1.0))?;
        geometry::along(world.walk_of(npc), share).map(|(point, _)| point)
    }

    /// Does the part of stopping that needs the old content, from what the record says of that.
    fn cut_the_task_short(&mut self, id: NpcId, record: format::Npc) -> Result<(), Unreadable> {
        let walked_to = sound_point(record.walked_to)?;
        if record.journey.is_some_and(|journey| journey.fingerprint.is_some()) {
            self.halts.push((id, walked_to));
        }
        let walked_to = walked_to.or_else(|| self.place_on_its_route(id));
        let npc = &mut self.world.state.npcs[id.0 as usize];
        npc.position = walked_to.or(npc.position);
        npc.task = Task::default();
        npc.edit_rare(|rare| {
            rare.lacking = None;
            rare.checks.clear();
        });
        let seat = record.seat.map(|seat| self.matches.items.optional(seat.item)).transpose()?.flatten();
        if seat.is_some_and(|item| !matches!(item, ItemMatch::Same(_))) {
            let dismount = record.dismount.map(body::dismount);
            npc.posture = Posture::Standing;
            npc.position = dismount.as_ref().and_then(|it| it.point).or(npc.position);
            if let Some(body) = self.world.bodies.get_mut(&id) {
                body.owed_dismount = dismount.map(Box::new);
            }
        }
        Ok(())
    }
}

impl<'a> Reader<'a> {
    fn read(matches: &'a Matches, record: &mut format::Npc, facts: FactBook) -> Result<(Npc, Upset), Unreadable> {
        let upset = Upset::default();
        let mut reader = Self { matches, upset, runs_a_chain: false, runs_an_edited_chain: false, main_chain: None };
        let mut npc = reader.npc(record)?;
        let rare = reader.rare_state(record, facts)?;
        npc.rare = (!rare.is_empty()).then(|| Box::new(rare));

        let Self { mut upset, runs_a_chain, runs_an_edited_chain, main_chain, .. } = reader;
        let is_rearranged = matches.locations.optional(record.location)?.is_some_and(|it| !it.has_the_same_interior);
        let has_lost_its_action =
            runs_an_edited_chain || (is_rearranged && (runs_a_chain || npc.is_following_the_interior()));
        upset.leaves_its_block |= main_chain.is_some_and(|chain| !chain.is_same || is_rearranged)
            || (has_lost_its_action && upset.stops_for_an_item.is_none());
        Ok((npc, upset))
    }

    fn npc(&mut self, record: &format::Npc) -> Result<Npc, Unreadable> {
        let phase = Phase::numbered(record.phase)?;
        Ok(Npc {
            phase,
            location: (record.location != 0).then(|| self.location(record.location)).transpose()?,
            position: record.position.map(Into::into),
            journey: record.journey.as_ref().map(|journey| self.journey(journey)).transpose()?,
            posture: match record.seat {
                None => Posture::Standing,
                Some(format::Slot { item: 0, .. }) => Posture::Seated(None),
                seat => Posture::Seated(self.claim(seat)?),
            },
            beside: self.target(record.beside)?,
            duty: record.duty.map(|duty| self.duty(duty)).transpose()?.flatten(),
            review_at: record.review_at.unwrap_or(NEVER),
            step_claim: self.claim(record.step_claim)?,
            task: self.task(&record.task, phase == Phase::Active)?,
            ends_at: record.ends_at.unwrap_or(NEVER),
            setbacks: small(record.setbacks)?,
            failed_orders: small(record.failed_orders)?,
            is_being_placed: record.is_being_placed,
            ..Npc::default()
        })
    }

    fn location(&mut self, location: Ref) -> Result<LocationId, Unreadable> {
        let found = self.matches.locations.required(location)?;
        self.upset.leaves_its_block |= found.is_gone;
        Ok(found.id)
    }

    fn journey(&mut self, record: &format::Journey) -> Result<Box<Journey>, Unreadable> {
        let stops = record.stops.iter().zip(&record.times).map(|(stop, time)| Ok((self.location(*stop)?, *time)));
        Ok(Box::new(Journey { stops: stops.collect::<Result<_, _>>()?, halted_at: record.halted_at.unwrap_or(NEVER) }))
    }

    fn duty(&mut self, record: format::Duty) -> Result<Option<Duty>, Unreadable> {
        let location = self.matches.locations.required(record.location)?;
        let block = self.matches.blocks.required(record.block)?.filter(|_| !location.is_gone);
        self.upset.leaves_its_block |= block.is_none();
        self.main_chain = block.and_then(|block| block.chain);
        Ok(block.map(|it| Duty { source: it.source, block: it.index, start: record.start, location: location.id }))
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
        let leg = match LegKind::numbered(record.leg)? {
            LegKind::Only => Leg::Only,
            LegKind::Chase => Leg::Chase,
            LegKind::Roam => Leg::Roam,
            LegKind::Waypoint => Leg::Waypoint { next: small(record.next_waypoint)?, loops: record.loops },
            LegKind::Wander => Leg::Wander { to: Haunt::numbered(record.wander_goal)?, is_in_vain: record.is_in_vain },
        };
        let aim = Aim {
            goal: record.goal.map(Into::into),
            target: self.target(record.target)?,
            slot: record.slot.map(small).transpose()?,
            via: record.route.map(small).transpose()?.map(|route| (route, record.is_reversed)),
            sits: record.sits,
            leg,
        };
        let (cursor, stage) = (self.cursor(record.cursor, is_running)?, Stage::numbered(record.stage)?);
        Ok(Task { cursor, stage, aim, since: record.since, lap_since: record.lap_since })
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

    fn rare_state(&mut self, record: &mut format::Npc, facts: FactBook) -> Result<Rare, Unreadable> {
        let mut rare = Rare { facts, last_seen: record.last_seen.map(Into::into), ..Rare::default() };
        for slot in &record.chain_claims {
            rare.chain_claims.extend(self.claim(Some(*slot))?);
        }
        for item in &record.carried {
            rare.carried.extend(self.carried(*item, record.task.target)?);
        }
        if let Some(assignment) = record.assignment {
            for (schedule, until) in [(assignment.lasting, None), (assignment.temporary, Some(assignment.until))] {
                if let Some(schedule) = self.matches.schedules.optional(schedule)?.copied().flatten() {
                    rare.assignment.set(Some(schedule), until);
                }
            }
        }
        if let Some(interrupt) = self.matches.interrupts.optional(record.interrupt)? {
            rare.interrupt = Some(interrupt.id.clone());
            self.main_chain = interrupt.chain;
            self.upset.loses_its_interrupt = interrupt.is_over;
        }
        if let Some(format::Wait { location, ticket, since }) = record.wait {
            rare.wait = Some(Wait { location: self.location(location)?, ticket, since });
        }
        if let Some(format::Failure { cause, action, detail, time }) = record.last_failure.take() {
            rare.last_failure = Some(Failure { cause: Cause::numbered(cause)?, action, detail, time });
        }
        rare.lacking = record.lacking.map(|cursor| self.cursor(cursor, true)).transpose()?;
        for &format::Branch { cursor, is_near, switched_at, outer_claims } in &record.branches {
            let cursor = self.cursor(cursor, true)?;
            rare.checks.push(Check { cursor, is_near, switched_at, outer_claims: outer_claims as usize });
        }
        for patrol in &record.patrols {
            rare.bookmarks.extend(self.bookmark(patrol)?);
        }
        rare.purchase = record.purchase.take().map(|it| {
            let (spot, trading_table) = (it.spot.map(Into::into), it.trading_table.map(Into::into));
            Box::new(Purchase {
                table: it.table.into(),
                item: it.item.into(),
                spot,
                trading_table,
                depth: it.depth as usize,
            })
        });
        Ok(rare)
    }

    /// None in a chain that was edited.
    fn bookmark(&mut self, patrol: &format::PatrolProgress) -> Result<Option<Bookmark>, Unreadable> {
        let occasion = match patrol.block_start {
            Some(start) => Occasion::Block(start),
            None if patrol.is_for_an_interrupt => Occasion::Interrupt,
            None => Occasion::Any,
        };
        let bookmark =
            Bookmark { cursor: self.cursor(patrol.cursor, false)?, next: small(patrol.next_waypoint)?, occasion };
        Ok(self.matches.chains.optional(patrol.cursor.chain)?.is_none_or(|chain| chain.is_same).then_some(bookmark))
    }
}
