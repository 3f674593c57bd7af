//! One entity written or deleted, through the same checks as a seed.

use super::builder::Tables;
use super::{Amendment, Builder, Built, Change, Composition, Project, Seed, Seeds, Workers};
use crate::check::Depth;
use crate::content::Id;
use crate::content::document::Section;
use crate::problem::InvalidContent;
use crate::source::Source;

#[derive(Clone)]
pub enum Edit {
    /// With the memory that the content may then expand to.
    Put {
        section: Section,
        source: Source,
        room: u64,
    },
    Delete {
        section: Section,
        name: Id,
    },
}

impl Edit {
    pub fn section(&self) -> Section {
        let (Self::Put { section, .. } | Self::Delete { section, .. }) = self;
        *section
    }

    /// A put as a seed, whose number is below 0.
    pub fn seed(&self, number: i64) -> Option<Seed> {
        let Self::Put { source, .. } = self else { return None };
        Some(Seed { number, file_name: source.name.clone(), source: source.clone() })
    }

    /// The builder has this edit's seed, and all the rows unless there is an amendment.
    /// None if it would delete what only a repeatable file can.
    pub fn apply(
        &self,
        mut builder: Builder,
        amendment: Option<Amendment>,
    ) -> Result<Option<(Built, Change)>, InvalidContent> {
        let (change, room) = match self {
            Self::Put { room, .. } => {
                let read = builder.report.seeds.numbered().first().and_then(|seed| builder.read(seed));
                let Some(change) = read.and_then(|read| builder.lay(read).pop()) else { return Err(builder.give_up()) };
                (change, *room)
            }
            Self::Delete { section, name } => {
                let Some(change) = builder.tables.delete(*section, name) else { return Ok(None) };
                (change, u64::MAX)
            }
        };
        let built = match amendment {
            Some(amendment) => amendment.finish(builder, &change, Depth::Warnings, room),
            None => builder.finish(Depth::Warnings, room),
        }?;
        // A sheet declares an NPC that nothing else does.
        let is_back = matches!(self, Self::Delete { section: Section::Npcs, name }
            if built.project.directory().index_of(Section::Npcs, name).is_some());
        Ok((!is_back).then_some((built, change)))
    }

    /// For content that has no tables or files behind it.
    pub fn apply_to(&self, before: &Project) -> Result<Option<Built>, InvalidContent> {
        let seeds = Seeds::stored(self.seed(-1), Vec::new());
        let mut builder = Builder::new(&seeds, Some(-1), Workers::THIS_THREAD);
        let amendment = Amendment::begin(before, Composition::of_a_revision(), self.section(), &mut builder);
        if amendment.is_none() {
            builder.tables = Tables::of(&before.document);
        }
        Ok(self.apply(builder, amendment)?.map(|(built, _)| built))
    }
}
