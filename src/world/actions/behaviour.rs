//! What an action tells the interpreter. It reads a scene and states its intent, and changes nothing itself.

use super::plan::Plan;
use crate::content::ItemId;
use crate::content::defs::{Action, Output, Point};
use crate::motion::Steering;
use crate::time::Time;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::search::Search;
use crate::world::tables::{Aim, ItemRequirement, Journey, PatrolProgress, Purchase};

/// Only `plan` must be written.
pub trait Behaviour {
    /// Chooses what to do. An action of many walks is asked again after each.
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError>;

    fn traits(&self, _action: &Action) -> Traits {
        Traits::PLAIN
    }

    fn reach(&self, _scene: &Scene) -> Reach {
        Reach::Shared
    }

    /// Which items it wants. If it fails for want of one, the NPC tries again when one of these comes free.
    fn search<'a>(&self, scene: &Scene<'a>) -> Result<Search<'a>, PlanError> {
        scene.search(ItemRequirement::Anything)
    }

    /// What happens as it begins, whatever its plan. The aim is empty for a plan that has none.
    fn on_begin(&self, _scene: &Scene, _aim: &Aim) -> Vec<Effect> {
        Vec::new()
    }

    /// What happens when a `Walk` or `Handle` plan reaches its target.
    fn on_arrival(&self, _scene: &Scene, _aim: &Aim) -> Vec<Effect> {
        Vec::new()
    }

    /// What to remember, for after an interruption, once its walk has reached its goal.
    fn progress(&self, _scene: &Scene) -> Option<PatrolProgress> {
        None
    }

    /// For an action that pursues a target: what to do about where that is now, and when to look again unasked.
    fn look_at_target(&self, _scene: &Scene) -> Option<(Option<Reaction>, Time)> {
        None
    }

    /// For the same: where to walk from here, and where the target is.
    fn take_aim(&self, _scene: &Scene) -> (Option<Point>, Option<Point>) {
        (None, None)
    }

    /// How the game steers an embodied NPC along its walk, if not from point to point.
    fn steering(&self, _scene: &Scene) -> Option<Steering> {
        None
    }

    /// Why it is getting nowhere, where that is no failure.
    fn remark(&self, _scene: &Scene) -> Option<String> {
        None
    }
}

pub struct Traits {
    pub stay: Stay,
    /// If it is stopped, the claim on its target ends at once, and not only with the lap.
    pub frees_its_target: bool,
    /// With `update_each_loop`, it turns for a nearer match that comes free.
    pub wants_the_nearest: bool,
    /// It has `look_at_target` and `take_aim`.
    pub pursues: bool,
    /// The game is told where to look, whatever its `look`.
    pub faces_its_target: bool,
    /// It depends on what the other holders of an item are doing.
    pub watches_holders: bool,
    /// If it is cut short between two walks, the rest of the lap is skipped.
    pub is_needed_by_the_rest: bool,
}

impl Traits {
    pub const PLAIN: Self = Self {
        stay: Stay::Seconds(0),
        frees_its_target: false,
        wants_the_nearest: false,
        pursues: false,
        faces_its_target: false,
        watches_holders: false,
        is_needed_by_the_rest: false,
    };
    /// For an action that claims an item and goes to it.
    pub const FETCHING: Self = Self { frees_its_target: true, ..Self::PLAIN };
}

/// How long an action with no `endpoint` stays at its target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stay {
    Seconds(Time),
    /// The default time; or for good, if nothing follows it.
    Rest,
}

/// What an action can affect or depend on. Any but a `Shared` one may be fast-forwarded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Other NPCs, items that they could take, or random draws.
    Shared,
    /// Only the NPC itself, though it may fail or need a journey.
    Own,
    /// Only the NPC itself, and at its block's location it cannot fail.
    Sure,
    /// The same, and the slot that its steps hold.
    SureAtItsClaim,
}

pub enum Effect {
    /// Into its hand, and away from whoever else holds a slot of it.
    Take(ItemId),
    PutDown(ItemId),
    /// Puts a carried item on a table, ends the purchase, and tells the game.
    Trade {
        item: ItemId,
        table: ItemId,
    },
    /// A new item in its hand, unless the location has made its fill of them.
    Make(Output),
    /// Out of the world, and away from whoever holds it.
    Consume(ItemId),
    SetPurchase(Purchase),
    /// Ends the purchase. Its item is freed, or put back where it lay.
    ReturnGoods,
    NoteSighting(Option<Point>),
    /// The target is anybody's now, and may be gone before the endpoint is over.
    ForgetTarget,
}

pub enum Reaction {
    StartOver,
    Finish,
    EndPause,
    /// It is beside a target that is outdoors, and takes that one's place or timetable under the order that it has.
    KeepInStep(Journey),
    /// If the game sees the target move, it steers after it with the order that it has.
    TakeAim {
        is_seen_by_the_game: bool,
    },
}
