//! Finds the few names among a million that are worth comparing with a wrong one.

const NEIGHBOURS: usize = 16;

/// Names sorted by their beginnings and by their endings. One slip leaves one of the two nearly intact.
#[derive(Debug)]
pub struct Lexicon([Vec<(Box<[char]>, u32)>; 2]);

impl Lexicon {
    pub fn new<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Self {
        Self([false, true].map(|backwards| {
            let mut keys: Vec<_> = names.clone().map(|name| key(name, backwards)).zip(0..).collect();
            keys.sort_unstable();
            keys
        }))
    }

    /// The indexes of the names that sort next to this one, in ascending order.
    pub fn around(&self, name: &str) -> Vec<u32> {
        let mut indexes = Vec::new();
        for (keys, backwards) in self.0.iter().zip([false, true]) {
            let wanted = key(name, backwards);
            let place = keys.partition_point(|(key, _)| *key < wanted);
            indexes
                .extend(keys[place.saturating_sub(NEIGHBOURS)..].iter().take(2 * NEIGHBOURS).map(|(_, index)| index));
        }
        indexes.sort_unstable();
        indexes.dedup();
        indexes
    }
}

fn key(name: &str, backwards: bool) -> Box<[char]> {
    let letters = name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase);
    if backwards { letters.rev().collect() } else { letters.collect() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::nearest;

    #[test]
    fn the_name_that_was_meant_is_found_deep_in_a_crowd() {
        let crowd: Vec<String> = (1..=20_000).map(|number| format!("villager-{number}")).collect();
        let lexicon = Lexicon::new(crowd.iter().map(String::as_str));
        for slip in ["vilager-19876", "Villager_19876", "villager-19876x"] {
            let likely = lexicon.around(slip).into_iter().map(|index| crowd[index as usize].as_str());
            assert_eq!(nearest(slip, likely), Some("villager-19876"), "{slip}");
        }
    }
}
