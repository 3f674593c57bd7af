//! A whole town as it is written, in one spelling: what content is compiled from, and what a revision stores.
//!
//! It is kept compressed, at about a seventh of its JSON. Whoever wants a definition unpacks just that.

mod entities;
mod head;
mod section;

use sha2::{Digest, Sha256};

use super::defs::{Definitions, RuleDefs};
pub use entities::{Entities, MOST_IN_A_PART, Part, Reader, Writer, at_any_depth, parsed};
pub use head::Head;
pub use section::{BySection, Section};

#[derive(Clone, Debug, Default)]
pub struct Document {
    /// Whether it has the key `format`, which is part of its checksum.
    pub states_its_format: bool,
    pub sections: BySection<Entities>,
}

impl Document {
    /// Its JSON, piece by piece.
    fn write(&self, mut take: impl FnMut(&str)) {
        take(if self.states_its_format { "{\"format\":1," } else { "{" });
        for section in Section::ALL {
            let entities = &self.sections[section];
            if !section.is_a_list() && entities.count() == 0 {
                continue;
            }
            take(&format!("\"{}\":{}", section.name(), if section.is_a_list() { "[" } else { "" }));
            for (index, part) in entities.parts().iter().enumerate() {
                take(if index > 0 { "," } else { "" });
                take(&part.lines().trim_end_matches('\n').replace('\n', ","));
            }
            take(match section {
                Section::Npcs => "]}",
                _ if section.is_a_list() => "],",
                _ => ",",
            });
        }
    }

    pub fn json(&self) -> String {
        let mut json = String::with_capacity(self.size() + 200);
        self.write(|piece| json += piece);
        json
    }

    /// The SHA-256 of its JSON.
    pub fn checksum(&self) -> Vec<u8> {
        let mut hash = Sha256::new();
        self.write(|piece| hash.update(piece));
        hash.finalize().to_vec()
    }

    /// The bytes of its entities as JSON.
    pub fn size(&self) -> usize {
        self.parts().map(|(_, part)| part.size).sum()
    }

    pub fn parts(&self) -> impl Iterator<Item = (Section, &Part)> {
        Section::ALL
            .into_iter()
            .flat_map(|section| self.sections[section].parts().iter().map(move |it| (section, &**it)))
    }

    pub fn rules(&self) -> RuleDefs {
        RuleDefs {
            edition: self.sections[Section::Edition].parsed().next(),
            calendar: self.sections[Section::Calendar].parsed().next(),
            units_per_metre: self.sections[Section::UnitsPerMetre].parsed().next(),
            vocabulary: self.sections[Section::Vocabulary].parsed().next(),
            facts: self.sections[Section::Facts].parsed().collect(),
            activities: self.sections[Section::Activities].parsed().collect(),
            chains: self.sections[Section::Chains].parsed().collect(),
            needs: self.sections[Section::Needs].parsed().collect(),
            schedules: self.sections[Section::Schedules].parsed().collect(),
        }
    }

    /// All of it at once, which takes several times the memory of its JSON.
    pub fn definitions(&self) -> Definitions {
        parsed(&self.json())
    }
}
