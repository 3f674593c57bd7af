//! A game for the sample town whose every request follows from the replies so far, so that two runs can be compared.

use serde_json::{Value, json};

use super::{HOUR, Project, Server, number};

const EMBODIED: [&str; 6] = ["brann", "ida", "nell", "tilda", "maren", "hobb"];

#[derive(Default)]
pub struct Game {
    pub world: String,
    /// Every reply.
    pub transcript: Vec<Value>,
    /// The commands of this epoch.
    pub commands: Vec<Value>,
    pub turns: i64,
    /// Whether it also jumps and loads.
    pub changes_epoch: bool,
    /// The bytes added to each turn, so that the journal soon needs a snapshot.
    pub padding: usize,
    epoch: Value,
    now: i64,
    orders: Vec<Value>,
    save: Value,
}

pub fn without_epochs(mut value: Value) -> Value {
    match &mut value {
        Value::Object(keys) => {
            keys.retain(|key, _| !["epoch", "eventCount"].contains(&key.as_str()));
            keys.values_mut().for_each(|it| *it = without_epochs(it.take()));
        }
        Value::Array(entries) => entries.iter_mut().for_each(|it| *it = without_epochs(it.take())),
        _ => {}
    }
    value
}

impl Game {
    pub fn new(world: &str, changes_epoch: bool) -> Self {
        Self { world: world.to_owned(), changes_epoch, now: 7 * HOUR, padding: 20_000, ..Self::default() }
    }

    fn send(&mut self, call: &impl Fn(&str, Value) -> Value, method: &str, mut request: Value) -> Value {
        request["worldId"] = self.world.as_str().into();
        let reply = call(method, request);
        if let Some(world) = reply.get("world").filter(|it| it["epoch"] != self.epoch) {
            (self.epoch, self.now, self.commands) = (world["epoch"].clone(), number(&world["time"]), Vec::new());
        }
        for command in reply["commands"].as_array().into_iter().flatten() {
            let needs_a_report = command.get("navigate").is_some() || command.get("perform").is_some();
            self.orders
                .extend(needs_a_report.then(|| json!({"npcId": command["npcId"], "sequence": command["sequence"]})));
            self.commands.push(command.clone());
        }
        self.transcript.push(without_epochs(reply.clone()));
        reply
    }

    /// An input that is lost or applied twice shows in the results: each crate is added once, and removed once.
    fn inputs(&mut self) -> Vec<Value> {
        let turn = self.turns;
        let item =
            json!({"id": format!("crate{turn}"), "location": "square", "meta": {"padding": "x".repeat(self.padding)}});
        let mut inputs = vec![json!({"addItem": {"itemJson": item.to_string()}})];
        inputs.push(json!({"removeItem": {"itemId": format!("crate{}", turn - 2)}}));
        inputs.extend(self.orders.drain(..).map(|order| json!({"report": order})));
        inputs.extend(EMBODIED.iter().filter(|_| turn % 10 == 1).map(|id| json!({"embody": {"npcId": id}})));
        inputs.extend((turn == 1).then(|| json!({"subscribe": {"locationIds": ["tavern"]}})));
        inputs.extend(
            (turn % 13 == 0)
                .then(|| json!({"setFact": {"factId": "weather", "value": "rain", "until": self.now + HOUR}})),
        );
        inputs.extend(
            (turn % 17 == 0).then(|| json!({"interrupt": {"interruptId": "chat", "npcIds": ["brann", "oda"]}})),
        );
        let settler =
            json!({"npcs": [{"id": format!("kit{turn}"), "schedule": "smith", "home": "cottage", "work": "forge"}]});
        let remove = Vec::from_iter((turn > 7).then(|| json!({"kind": "npc", "id": format!("kit{}", turn - 7)})));
        inputs.extend(
            (turn % 7 == 0).then(|| json!({"editWorld": {"contentJson": settler.to_string(), "remove": remove}})),
        );
        inputs.extend((turn % 11 == 0).then(|| json!({"hold": {"npcId": "ida", "deadline": self.now + 700}})));
        inputs.extend(
            (turn % 5 == 0)
                .then(|| json!({"setViewer": {"viewerId": "v", "mapPosition": {"x": turn % 50}, "radius": 20}})),
        );
        inputs
    }

    /// `call` must get an answer in the end.
    pub fn take_a_turn(&mut self, call: &impl Fn(&str, Value) -> Value) {
        if self.turns == 0 {
            self.send(call, "CreateWorld", json!({"seed": 7, "time": self.now, "requestId": "start"}));
        }
        self.turns += 1;
        let (turn, id) = (self.turns, format!("turn {}", self.turns));
        // A skip begins at the world's time, which a crash may set back after a call that had no inputs.
        let skips = turn % 29 == 0;
        let first_inputs = Vec::from_iter(skips.then(|| json!({"subscribe": {"locationIds": ["tavern"]}})));
        for (step, seconds, inputs) in [(0, 1, first_inputs), (1, 299, self.inputs())] {
            self.now += seconds;
            let skip = step == 1 && skips;
            let request = json!({"epoch": self.epoch, "requestNumber": 2 * turn + step, "toTime": self.now, "inputs": inputs, "skip": skip});
            self.send(call, "Advance", request);
        }
        match turn % 40 {
            _ if !self.changes_epoch => {}
            8 => self.save = call("SaveWorld", json!({"worldId": self.world}))["data"].take(),
            16 => drop(self.send(
                call,
                "Jump",
                json!({"epoch": self.epoch, "time": self.now + 5 * HOUR, "requestId": id}),
            )),
            24 => drop(self.send(call, "LoadWorld", json!({"epoch": self.epoch, "data": self.save, "requestId": id}))),
            _ => {}
        }
    }

    /// Notes the final state, and holds the kept commands against those that were heard.
    pub fn finish(&mut self, call: &impl Fn(&str, Value) -> Value) {
        self.send(call, "GetWorld", json!({}));
        let recent = &self.commands[self.commands.len().saturating_sub(2000)..];
        let sequence = recent.first().map_or(0, |first| number(&first["sequence"]) - 1);
        let read =
            call("ReadCommands", json!({"worldId": self.world, "cursor": {"epoch": self.epoch, "sequence": sequence}}));
        assert_eq!(read["commands"].as_array().map_or(&[][..], Vec::as_slice), recent);
    }
}

/// That run is on SQLite. The transcripts end with the state hashes.
pub fn assert_same_as_an_untroubled_run(games: Vec<Game>) {
    let server = Server::start(Project::new(&[]).command(&["serve", "--demo"]));
    let call = |method: &str, request| server.call(method, request).unwrap();
    for troubled in games {
        let mut calm = Game::new(&troubled.world, troubled.changes_epoch);
        calm.padding = troubled.padding;
        (0..troubled.turns).for_each(|_| calm.take_a_turn(&call));
        calm.finish(&call);
        assert_eq!(troubled.transcript.len(), calm.transcript.len());
        for (index, (one, other)) in troubled.transcript.iter().zip(&calm.transcript).enumerate() {
            assert_eq!(one, other, "reply {index} of {}", calm.world);
        }
    }
}
