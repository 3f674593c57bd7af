//! Runs one scenario against a town.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::expect::{mismatch, spelt};
use super::format::{Scenario, Step, text_of};
use super::game::Game;
use super::log::describe;
use super::questions;
use crate::check;
use crate::content::Id;
use crate::content::compile::edit::Room;
use crate::content::document::Document;
use crate::problem::{At, Code, Problem, quoted};
use crate::project::{Project, overlay};
use crate::source::Source;
use crate::time::{DAY, Time, day_of};
use crate::town::Town;
use crate::world::{self, Advance, Input, InputKind, Outcome, Settings, World};

/// A scenario is a story, not a soak test.
const LONGEST_STEP: Time = 3660 * DAY;

pub struct Verdict {
    pub name: String,
    pub expectations: usize,
    /// Empty if it passed. The hint of an unmet expectation is the NPC's real day.
    pub problems: Vec<Problem>,
}

/// `room` is the memory that its own content may expand to.
pub fn run(project: &Project, source: &Source, room: u64) -> Verdict {
    let mut verdict = Verdict { name: source.name.clone(), expectations: 0, problems: Vec::new() };
    let (document, problems) = source.parse_json();
    let Some(document) = document.filter(|_| problems.is_empty()) else { return Verdict { problems, ..verdict } };
    let mut problems = check::against(&check::SCENARIO, document.clone());
    match serde_json::from_value::<Scenario>(document) {
        Ok(scenario) if problems.is_empty() => {
            verdict.name = scenario.name.clone().unwrap_or(verdict.name);
            verdict.expectations = scenario.steps.iter().map(Step::expectation_count).sum();
            problems = play(project, &scenario, room).err().unwrap_or_default();
        }
        Err(error) if problems.is_empty() => {
            problems.push(Problem::new(Code::Contract, "", error.to_string(), check::UNREADABLE))
        }
        _ => {}
    }
    Verdict { problems: source.locate(problems), ..verdict }
}

/// Stops at the first step that goes wrong: what follows it would only be echoes.
fn play(project: &Project, scenario: &Scenario, room: u64) -> Result<(), Vec<Problem>> {
    if scenario.steps.iter().all(|step| step.expectation_count() == 0 && step.outcomes.is_empty()) {
        return Err(vec![Problem::new(
            Code::Contract,
            "/steps",
            "this scenario expects nothing",
            "give a step an `expect`",
        )]);
    }
    let own = scenario
        .content
        .as_ref()
        .map(|patch| overlay(&project.document, patch.clone(), room).map_err(|it| under("/content", it)))
        .transpose()?;
    let project = own.as_ref().unwrap_or(project);
    let (town, document) = (Town::new(project.content.clone(), Vec::new()), project.document.clone());
    let start =
        scenario.start.as_ref().map_or(Ok(0), |start| town.content.calendar.parse_time_after(&text_of(start), 0));
    let settings = Settings { seed: scenario.seed, policy: scenario.policy, ..Settings::default() };
    let mut world = town.start_world(settings, start.map_err(|why| bad_time("/start", why))?).map_err(refused)?;
    world.watch_everyone();
    world.place_everyone();
    let mut stage =
        Stage { world, document, room, game: Game::default(), days: BTreeMap::new(), sent: BTreeMap::new() };
    stage.listen();
    scenario.steps.iter().enumerate().try_for_each(|(index, step)| stage.step(step, At::Text("/steps").index(index)))
}

fn under(pointer: impl std::fmt::Display, problems: Vec<Problem>) -> Vec<Problem> {
    problems
        .into_iter()
        .map(|problem| Problem { pointer: format!("{pointer}{}", problem.pointer), ..problem })
        .collect()
}

fn bad_time(at: impl std::fmt::Display, why: String) -> Vec<Problem> {
    let (message, hint) = why.split_once("; ").unwrap_or((&why, "write a time like `14:30`, `tue 14:30` or `+10m`"));
    vec![Problem::new(Code::Contract, at, message, hint)]
}

struct Stage {
    world: World,
    /// That of the world's content.
    document: Document,
    room: u64,
    game: Game,
    /// What each NPC did in the last 24 hours, and the line before that.
    days: BTreeMap<Id, Vec<(Time, String)>>,
    /// Each NPC's commands since the last expectations.
    sent: BTreeMap<Id, Vec<String>>,
}

fn refused(error: world::Error) -> Vec<Problem> {
    bad_time("", error.to_string())
}

impl Stage {
    fn step(&mut self, step: &Step, at: At) -> Result<(), Vec<Problem>> {
        if let Some(patch) = &step.edit {
            let edited = overlay(&self.document, patch.clone(), self.room)
                .map_err(|problems| under(at.key("edit"), problems))?;
            let uncopied = |fault| {
                Problem::new(Code::Contract, at.key("edit"), format!("a copy of the world {fault}"), "report this")
            };
            self.world.adopt(edited.content).map_err(|fault| vec![uncopied(fault)])?;
            self.document = edited.document;
            self.live_until(self.world.now())?;
        }
        for (name, manner) in &step.game {
            self.world
                .require_npc(name)
                .map_err(|it| vec![Problem { pointer: at.key("game").key(name).to_string(), ..it.on_key() }])?;
            self.game.manners.insert(name.as_str().into(), *manner);
        }
        if let Some(time) = &step.at {
            self.live_until(self.later(time, at.key("at"))?)?;
        }
        if let Some(time) = &step.skip {
            let to_time = self.later(time, at.key("skip"))?;
            while self.world.advance(Advance { skip: true, ..Advance::to(to_time) }).map_err(refused)?.reached_time
                < to_time
            {
                self.listen();
            }
        }
        if let Some(time) = &step.jump {
            let (calendar, text) = (&self.world.content().calendar, text_of(time));
            let from =
                if text.trim_start().starts_with('+') { self.world.now() } else { day_of(self.world.now()) * DAY };
            self.world
                .jump(calendar.parse_time_after(&text, from).map_err(|why| bad_time(at.key("jump"), why))?)
                .map_err(refused)?;
            self.days.clear();
        }
        self.listen();
        self.send(step, at)?;
        self.live_until(self.world.now())?;
        self.expect(step, at)?;
        questions::positions(&mut self.world, step, at)?;
        self.forecast(step, at)
    }

    fn forecast(&self, step: &Step, at: At) -> Result<(), Vec<Problem>> {
        let at = at.key("forecast");
        let times =
            step.forecast.iter().enumerate().map(|(index, it)| self.later(&it["at"], at.index(index).key("at")));
        questions::forecast(&self.world, &step.forecast, &times.collect::<Result<Vec<_>, _>>()?, at)
    }

    fn later(&self, time: &Value, at: At) -> Result<Time, Vec<Problem>> {
        let (calendar, now) = (&self.world.content().calendar, self.world.now());
        match calendar.parse_time_after(&text_of(time), now) {
            Ok(time) if time < now => Err(format!("it is {} already; use `jump` to go back", calendar.describe(now))),
            Ok(time) if time > now + LONGEST_STEP => Err("that is over ten years away; use `jump`".to_owned()),
            other => other,
        }
        .map_err(|why| bad_time(at, why))
    }

    fn live_until(&mut self, end: Time) -> Result<(), Vec<Problem>> {
        loop {
            self.listen();
            let now = self.world.now();
            let (client, reports) = self.game.reports_due(now);
            let inputs: Vec<Input> = reports.into_iter().map(Input::from).collect();
            if inputs.is_empty() && now >= end {
                return Ok(());
            }
            // The game must hear each order in the second that it is given.
            let next_event = if self.world.embodied().is_empty() { end } else { self.world.next_event_time() };
            let to_time =
                if inputs.is_empty() { end.min(next_event).min(self.game.next_report().unwrap_or(end)) } else { now };
            self.world.advance(Advance { inputs, client, ..Advance::to(to_time) }).map_err(refused)?;
        }
    }

    fn listen(&mut self) {
        for command in self.world.take_commands() {
            self.game.hear(&command);
            self.sent.entry(command.npc_id.clone()).or_default().extend(spelt(&command.kind));
            if let Some(line) = describe(&command).filter(|_| command.client.is_empty()) {
                let day = self.days.entry(command.npc_id).or_default();
                day.drain(..day.partition_point(|(time, _)| *time < command.time - DAY).saturating_sub(1));
                day.push((command.time, line));
            }
        }
    }

    fn send(&mut self, step: &Step, at: At) -> Result<(), Vec<Problem>> {
        if !step.outcomes.is_empty() && step.outcomes.len() != step.send.len() {
            return Err(vec![Problem::new(
                Code::Contract,
                at.key("outcomes"),
                "`outcomes` and `send` differ in length",
                "give one for each input",
            )]);
        }
        let mut inputs = Vec::new();
        let mut wanted = Vec::new();
        for (fact, value) in &step.facts {
            inputs.push(Input::set_fact(fact, &text_of(value)));
            wanted.push(("applied", at.key("facts").key(fact).to_string()));
        }
        for (index, input) in step.send.iter().enumerate() {
            inputs.push(self.read_input(input, at.key("send").index(index))?.into());
            wanted.push((
                step.outcomes.get(index).map_or("applied", String::as_str),
                at.key("send").index(index).to_string(),
            ));
        }
        let (client, room) = (step.client.as_str().into(), Room { bytes: self.room, ..Room::UNLIMITED });
        let outcomes = self
            .world
            .advance(Advance { inputs, client, room, ..Advance::to(self.world.now()) })
            .map_err(refused)?
            .outcomes;
        let unmet = outcomes.iter().zip(wanted).filter(|(outcome, (wanted, _))| <&str>::from(*outcome) != *wanted);
        let problems = unmet.map(|(outcome, (wanted, pointer))| {
            let why = if *outcome == Outcome::Applied { "nothing was wrong with it".into() } else { outcome.reason() };
            Problem::new(
                Code::ExpectationFailed,
                pointer,
                format!("this input was {}, not {wanted}", <&str>::from(outcome)),
                why,
            )
        });
        Some(problems.collect::<Vec<_>>()).filter(|it| !it.is_empty()).map_or(Ok(()), Err)
    }

    /// Turns the conveniences of a scenario into what the wire has.
    fn read_input(&self, input: &Map<String, Value>, at: At) -> Result<InputKind, Vec<Problem>> {
        let mut input = input.clone();
        for (kind, fields) in &mut input {
            for key in ["until", "deadline"].into_iter().filter(|key| fields.get(key).is_some()).collect::<Vec<_>>() {
                fields[key] = self.later(&fields[key], at.key(kind).key(key))?.into();
            }
            match kind.as_str() {
                "edit_world"
                    if let Some(content) = fields.as_object_mut().and_then(|it| it.shift_remove("content")) =>
                {
                    fields["content_json"] = content.to_string().into();
                }
                "add_item" => *fields = json!({"item_json": fields.to_string()}),
                "set_fact" if fields.get("value").is_some() => fields["value"] = text_of(&fields["value"]).into(),
                "report" if fields.get("sequence").is_none() => {
                    let npc = self.world.require_npc(fields["npc_id"].as_str().unwrap_or_default()).ok();
                    fields["sequence"] = npc.and_then(|npc| self.world.open_order(npc)).unwrap_or(0).into();
                }
                _ => {}
            }
        }
        serde_json::from_value(input.into())
            .map_err(|error| vec![Problem::new(Code::Contract, at, error.to_string(), check::UNREADABLE)])
    }

    fn expect(&mut self, step: &Step, at: At) -> Result<(), Vec<Problem>> {
        let (at, calendar) = (at.key("expect"), &self.world.content().calendar);
        let mut problems = Vec::new();
        for (index, expectation) in step.expect.iter().enumerate() {
            let at = at.index(index);
            let npc = match self.world.require_npc(expectation["npc"].as_str().unwrap_or_default()) {
                Ok(npc) => self.world.view(npc),
                Err(_) if expectation.get("exists") == Some(&Value::Bool(false)) => continue,
                Err(unknown) => {
                    problems.push(Problem { pointer: at.key("npc").to_string(), ..*unknown });
                    continue;
                }
            };
            let commands = self.sent.get(&npc.id).map_or(&[][..], Vec::as_slice);
            let facts = if expectation.contains_key("facts") { self.world.facts() } else { Vec::new() };
            let unmet: Vec<_> = expectation
                .iter()
                .filter_map(|(key, it)| Some((key, it, mismatch(key, it, &npc, commands, &facts)?)))
                .collect();
            let Some((first_key, ..)) = unmet.first() else { continue };
            let differences: Vec<_> =
                unmet.iter().map(|(key, expected, found)| format!("{key} {found}, not {expected}")).collect();
            let note = step.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
            let message = format!(
                "at {}, {} has {}{note}",
                calendar.describe(self.world.now()),
                quoted(&npc.id),
                differences.join(", and ")
            );
            let lines = self.days.get(&npc.id).into_iter().flatten();
            let day: String = lines
                .map(|(time, line)| {
                    format!("\n  day {} {:8}  {line}", day_of(*time), crate::time::Clock::of(*time).to_string())
                })
                .collect();
            problems.push(Problem::new(
                Code::ExpectationFailed,
                at.key(first_key),
                message,
                format!("now: {}. Its day so far:{day}", npc.doing.why),
            ));
        }
        if !step.expect.is_empty() {
            self.sent.clear();
        }
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }
}
