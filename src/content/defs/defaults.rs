//! What an action means by the keys that it leaves out.

use super::{Action, ActionKind, Selector};

const DEFAULT_OUTPUT_CAP: u32 = 10;

impl Action {
    pub(crate) fn with_defaults(mut self, metre: f64) -> Self {
        if let Some(output) = &mut self.output {
            output.cap.get_or_insert(DEFAULT_OUTPUT_CAP);
        }
        match self.action {
            ActionKind::LocationEntrance => {
                self.ownership.get_or_insert_default();
            }
            ActionKind::FollowRoute | ActionKind::FollowRouteReverse => {
                self.route.get_or_insert(Selector::Number(1));
            }
            ActionKind::Seek => {
                self.speed.get_or_insert(3.0 * metre);
                self.stop_radius.get_or_insert(metre);
                self.vel_lerp.get_or_insert(0.2);
                self.follow.get_or_insert(false);
                self.physics.get_or_insert_default();
            }
            ActionKind::Patrol => {
                self.speed.get_or_insert(2.0 * metre);
                self.arrive_radius.get_or_insert(metre);
                self.r#loop.get_or_insert(true);
                self.physics.get_or_insert_default();
            }
            _ => {}
        }
        self
    }
}
