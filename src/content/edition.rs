//! An edition is a set of defaults. Rules read these switches, and never an edition's number.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Edition {
    /// A `follow_route` that was broken off goes on to the point ahead.
    pub resumes_routes: bool,
    /// Placing puts an NPC as far along its loop as the start of its stint implies.
    pub places_along_loops: bool,
    /// A critical need breaks off one that is not critical.
    pub ranks_needs: bool,
    /// A need that would turn an NPC back on a journey is met before it leaves.
    pub meets_needs_before_journeys: bool,
    /// Nobody returns to a block that will be over first.
    pub skips_lost_blocks: bool,
    /// `location_choices` draws among those that are open, if any is.
    pub draws_among_the_open: bool,
    /// What an NPC's home or work owns comes before what nobody owns.
    pub prefers_household_items: bool,
}

impl Edition {
    /// Content that names none is of edition 1.
    pub fn numbered(number: Option<u32>) -> Self {
        let is_second = number >= Some(2);
        Self {
            resumes_routes: is_second,
            places_along_loops: is_second,
            ranks_needs: is_second,
            meets_needs_before_journeys: is_second,
            skips_lost_blocks: is_second,
            draws_among_the_open: is_second,
            prefers_household_items: is_second,
        }
    }
}
