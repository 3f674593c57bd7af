//! Inputs about the game's own objects, such as the player, which actions seek or measure against.

use super::{Applied, Outcome, given, ignored, kinds, rejected, require_finite};
use crate::content::{Id, LocationId};
use crate::problem::{nearest, quoted};
use crate::world::World;
use crate::world::attention::Subject;

impl World {
    /// Only those that the content names are kept, so a game may report all that it has.
    fn sought_object(&self, name: &str) -> Result<Id, Outcome> {
        let (name, sought) = (Id::from(name), &self.content.indexes().sought_objects);
        if sought.contains(&name) {
            return Ok(name);
        }
        let guess = nearest(&name, sought.iter().map(Id::as_str)).map(|it| format!("; did you mean {}?", quoted(it)));
        ignored(&format!("no action has object {} as its target{}", quoted(&name), guess.unwrap_or_default()))
    }

    pub(super) fn on_object_moved(&mut self, input: &kinds::Moved) -> Applied {
        let name = self.sought_object(&input.object_id)?;
        require_finite(input.position)?;
        let before = self.state.objects.get(&name).copied();
        let from = before.map(|(location, _)| location);
        let Some(to) = given(&input.location_id).map(|name| self.meet_location(name)).transpose()?.or(from) else {
            return rejected("the object is in no location yet; name the one that it is in");
        };
        let unmoved = before.filter(|_| from == Some(to)).map_or_else(|| self.entrance(to), |(_, position)| position);
        self.state.objects.insert(name.clone(), (to, input.position.or(unmoved)));
        self.stir_watchers_of_object(&name, [from, Some(to)]);
        Ok(())
    }

    pub(super) fn on_remove_object(&mut self, input: &kinds::RemoveObject) -> Applied {
        let name = self.sought_object(&input.object_id)?;
        let Some((from, _)) = self.state.objects.remove(&name) else { return ignored("the object is in no location") };
        self.stir_watchers_of_object(&name, [Some(from), None]);
        Ok(())
    }

    fn stir_watchers_of_object(&mut self, name: &Id, locations: [Option<LocationId>; 2]) {
        for location in locations.into_iter().chain([None]) {
            self.stir_watchers_of(Subject::Object(name.clone(), location));
        }
    }
}
