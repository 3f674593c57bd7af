//! Plays a seeded random game against the release.
//!
//! A game has several chapters. Each starts a world afresh, from nothing or from a save, and deletes it at its end, so
//! a correction that parts the two servers' worlds costs only the rest of one chapter.

mod chains;
mod dice;
mod edits;
mod inputs;
mod orders;
mod questions;
mod schedules;
mod session;
mod town;
mod turns;

use std::path::Path;

use serde_json::{Value, json};

use super::protocol::list;
use super::recording::{Recording, Save};
use crate::support::{DAY, number};
use dice::Dice;
use edits::Edits;
use inputs::Scene;
use orders::Orders;
use session::Session;
use town::Style;

const CHAPTERS: usize = 4;
const TURNS_A_CHAPTER: usize = 30;

pub fn play(seed: u64, release: &Path) -> Recording {
    let mut dice = Dice::new(seed);
    let style = Style::new(&mut dice);
    let session = Session::start(release, seed, style.town(&mut dice));
    let mut game = Game { dice, style, session, world: World::default(), saves: Vec::new(), twin: None };
    for chapter in 0..CHAPTERS {
        if game.play_chapter(chapter).is_err() {
            break;
        }
    }
    game.session.recording
}

struct Game {
    dice: Dice,
    style: Style,
    session: Session,
    world: World,
    /// The indexes of the `SaveWorld` calls.
    saves: Vec<usize>,
    /// A world that stands still, and the save that it was loaded from.
    twin: Option<(World, usize)>,
}

/// What the game knows of a world.
#[derive(Default)]
struct World {
    id: String,
    now: i64,
    /// With the epoch.
    cursor: Value,
    /// The one before this.
    stale_epoch: Value,
    request_number: u64,
    npcs: Vec<Value>,
    orders: Orders,
}

/// A reply was cut short by its size, at a point that may differ between releases. The game ends before it.
struct TooManyCommands;

impl World {
    /// Takes in the reply to a call that starts an epoch.
    fn begin_epoch(&mut self, reply: &Value) {
        if let Some(world) = reply.get("world") {
            self.now = number(&world["time"]);
            self.stale_epoch = self.cursor["epoch"].clone();
            self.cursor = world["cursor"].clone();
        }
    }

    fn scene(&self, style: Style) -> Scene<'_> {
        Scene { style, now: self.now, npcs: &self.npcs }
    }
}

impl Game {
    fn play_chapter(&mut self, chapter: usize) -> Result<(), TooManyCommands> {
        match self.twin.take() {
            Some((twin, save)) => self.wake(twin, save)?,
            None => self.start_world(format!("world{}", chapter % 2)),
        }
        self.look();
        self.world.orders.unreliability = self.dice.pick(&[0, 10, 30, 85]);
        self.greet()?;

        let edits = self.dice.pick(&[None, None, None, Some(Edits::Notes), Some(Edits::Unused)]);
        let edits = if self.dice.chance(45) { Some(Edits::Any) } else { edits };
        let first_edit = self.dice.below(TURNS_A_CHAPTER as i64 * 2 / 3) as usize;
        let pace = turns::Pace::new(&mut self.dice);
        for turn in 0..TURNS_A_CHAPTER {
            let edits_again = matches!(edits, Some(Edits::Any)) && turn > first_edit && self.dice.chance(8);
            if let Some(edits) = edits.filter(|_| turn == first_edit || edits_again) {
                self.look();
                if self.twin.is_none() && self.dice.chance(30) {
                    self.make_twin(format!("twin{chapter}"));
                }
                (0..=self.dice.below(2)).for_each(|_| self.edit(edits));
            }
            self.take_turn(pace)?;
            self.do_something_else()?;
        }
        self.look();
        self.session.call("ListClaims", json!({"worldId": self.world.id}));
        self.session.call("GetWorld", json!({"worldId": self.world.id}));
        self.save();
        self.session.call("DeleteWorld", json!({"worldId": self.world.id, "epoch": self.world.cursor["epoch"]}));
        Ok(())
    }

    fn start_world(&mut self, id: String) {
        self.world = World { id, ..World::default() };
        if !self.saves.is_empty() && self.dice.chance(55) {
            return self.load();
        }
        let (dice, revision) = (&mut self.dice, self.session.content.revision);
        let request = json!({
            "worldId": self.world.id, "seed": dice.below(1000), "time": dice.below(4 * DAY) - DAY / 2,
            "policy": dice.one_of(json!([null, "STUCK_POLICY_IDLE", "STUCK_POLICY_TELEPORT"])),
            "orderGraceSeconds": dice.pick(&[0, 0, 10, 600]),
            "pinnedRevision": dice.maybe(6, |dice| (revision - dice.below(3)).max(1)),
        });
        self.world.begin_epoch(&self.session.call("CreateWorld", request).reply);
    }

    /// Subscribes, and embodies some NPCs.
    fn greet(&mut self) -> Result<(), TooManyCommands> {
        let (dice, scene) = (&mut self.dice, self.world.scene(self.style));
        let mut inputs = vec![scene.subscription(dice)];
        inputs.extend((0..dice.pick(&[0, 0, 2, 5])).map(|_| scene.add_item(dice)));
        let percent = dice.pick(&[0, 15, 30, 30, 100]);
        let embodied =
            scene.npcs.iter().filter(|npc| dice.chance(if npc["chainId"].is_null() { percent } else { 2 * percent }));
        inputs.extend(embodied.map(|npc| json!({"embody": {"npcId": npc["id"]}})));
        self.advance(json!({"toTime": self.world.now, "inputs": inputs}))
    }

    fn look(&mut self) {
        let reply = &self.session.call("ListNpcs", json!({"worldId": self.world.id})).reply;
        self.world.npcs = list(&reply["npcs"]).to_vec();
    }

    fn do_something_else(&mut self) -> Result<(), TooManyCommands> {
        match self.dice.below(100) {
            0..=19 => self.look(),
            20..=37 => {
                let World { id, cursor, .. } = &self.world;
                let (method, request) = questions::question(&mut self.dice, &self.world.scene(self.style), id, cursor);
                self.session.ask(method, request);
            }
            38 | 39 => self.save(),
            40..=42 => {
                if self.saves.is_empty() || self.dice.chance(60) {
                    // A save then has NPCs who stand at something that is gone.
                    if self.dice.chance(50) {
                        self.look();
                        self.advance(
                            json!({"toTime": self.world.now, "inputs": self.world.scene(self.style).removals()}),
                        )?;
                    }
                    self.save();
                }
                self.load();
                self.look();
                self.greet()?;
            }
            43 => self.jump(),
            44..=46 => self.make_a_mistake(),
            _ => {}
        }
        Ok(())
    }

    fn save(&mut self) {
        self.saves.push(self.session.save(&self.world.id));
    }

    /// Mostly the last save.
    fn load(&mut self) {
        let (dice, World { id, cursor, .. }) = (&mut self.dice, &self.world);
        let call = if dice.chance(65) { self.saves[self.saves.len() - 1] } else { dice.pick(&self.saves) };
        let save = Save { call, is_the_releases: dice.chance(50) };
        if dice.chance(15) {
            self.session.load(json!({"worldId": "trial", "validateOnly": true}), save);
        }
        let pinned = dice.maybe(6, |dice| (self.session.content.revision - dice.below(3)).max(1));
        let request = json!({"worldId": id, "epoch": cursor["epoch"], "pinnedRevision": pinned});
        self.world.begin_epoch(&self.session.load(request, save).reply);
    }

    /// The world must be on the newest revision, so that the twin's load changes nothing.
    fn make_twin(&mut self, id: String) {
        let world = &self.session.call("GetWorld", json!({"worldId": self.world.id})).reply["world"];
        if number(&world["contentRevision"]) == self.session.content.revision {
            self.save();
            let save = Save { call: self.saves[self.saves.len() - 1], is_the_releases: false };
            let mut twin = World { id, ..World::default() };
            twin.begin_epoch(&self.session.load(json!({"worldId": twin.id}), save).reply);
            self.twin = Some((twin, save.call));
        }
    }

    fn wake(&mut self, twin: World, save: usize) -> Result<(), TooManyCommands> {
        self.world = twin;
        self.advance(json!({"toTime": self.world.now}))?;
        self.session.recording.calls.last_mut().unwrap().wakes_twin_of = Some(save);
        Ok(())
    }

    fn edit(&mut self, edits: Edits) {
        let (method, mut request) =
            edits::edit(&mut self.dice, edits, &self.session.content, &self.world.scene(self.style));
        match self.dice.below(30) {
            0 => request["validateOnly"] = true.into(),
            1 => request["etag"] = "stale".into(),
            2 if method == "PutEntity" => request["createOnly"] = true.into(),
            3 | 4 if method == "DeleteEntity" => {
                request["etag"] = self.session.call("GetEntity", request.clone()).reply["entity"]["etag"].clone();
            }
            _ => {}
        }
        self.session.call(method, request);
    }
}
