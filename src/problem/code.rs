//! The kinds of problem.

use serde::Serialize;
use strum::IntoStaticStr;

/// The stable name of a kind of problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, Serialize, strum::VariantArray)]
#[serde(into = "&'static str")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// The text is not JSON or SQL.
    Syntax,
    /// A key, value or statement that the format does not allow.
    Contract,
    /// Two things of one kind have the same id.
    DuplicateId,
    /// One object has the same key twice.
    DuplicateKey,
    /// A name that nothing declares.
    UnknownReference,
    /// A block uses an object but does not say which.
    MissingInteractionTag,
    /// A block, or a period of opening hours, covers no time.
    EmptyBlock,
    /// No links join the locations of one schedule.
    NoRoute,
    /// A chain leads back to itself.
    ChainCycle,
    /// A file in a seed folder has no usable number or ending.
    SeedName,
    /// A seed folder disagrees with what its database has applied.
    SeedHistory,
    /// A scenario expected something else.
    ExpectationFailed,
    /// A time seems to lack its "pm", or a block wraps midnight and lasts nearly all day.
    LongWrap,
    /// Two names are so alike that one is probably a slip.
    SimilarIds,
    /// An SQL `UPDATE` matches no row, or a key or action can make no difference.
    NoEffect,
    /// No block covers some time.
    Gap,
    /// Two blocks of equal priority cross, or have the same times.
    Overlap,
    /// A block wins on no day, whatever the facts.
    NeverActive,
    /// A block for certain dates or facts loses to an everyday one of equal priority.
    SpecialCaseLoses,
    /// An NPC cannot get to a block in time.
    TravelTooLong,
    /// Nothing at a location has the tag, name, zone or route that is asked for there.
    NoMatchingItem,
    /// More NPCs want a kind of item than there is room for.
    OverCapacity,
    /// A block's location is closed while the NPC is meant to be in it.
    ClosedDestination,
    /// Nobody works at the location's `staffed_by` tag while guests come, or between two shifts.
    Unstaffed,
    /// An NPC waits for one who does not come.
    OneSidedMeeting,
    /// A sheet is not in Unicode, and its letters may have been misread.
    GuessedEncoding,
    /// The content would take more memory than there is.
    TooLarge,
    /// A pack is damaged, is of a later release, or is no pack.
    PackUnreadable,
    /// A cell or heading of a sheet is read in a way that its writer may not expect.
    AmbiguousCell,
    /// An NPC has no schedule, and so never does anything.
    NoSchedule,
    /// A block has the id of an inherited one that it is nothing like, and so replaces it.
    AccidentalOverride,
    /// A block is always over before its chain has made its output.
    NeverFinishes,
    /// In a dry run an action fails or a block is missed, for a reason that has no code of its own.
    FailsInDryRun,
    /// No NPC follows a schedule, and no schedule extends it.
    UnusedSchedule,
    /// In some season a named time puts the end of a block or of opening hours before its start.
    InsideOut,
    /// An action uses up a kind of item that no action makes.
    NeverMade,
    /// A block or chain depends on a count that it changes itself, so that it flickers or never begins.
    CountFeedsItself,
    /// Some of those whom a schedule is `for` lack the place of one of its blocks, and so skip that.
    MissingPlace,
    /// A block can end while its NPC carries an item that another's chain needs.
    CarriedOff,
}

impl Code {
    /// The name as it is printed, such as `unknown_reference`.
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub(super) fn severity(self) -> Severity {
        match self {
            Self::LongWrap
            | Self::SimilarIds
            | Self::NoEffect
            | Self::Gap
            | Self::Overlap
            | Self::NeverActive
            | Self::SpecialCaseLoses
            | Self::TravelTooLong
            | Self::NoMatchingItem
            | Self::OverCapacity
            | Self::ClosedDestination
            | Self::Unstaffed
            | Self::OneSidedMeeting
            | Self::GuessedEncoding
            | Self::AmbiguousCell
            | Self::NoSchedule
            | Self::AccidentalOverride
            | Self::NeverFinishes
            | Self::FailsInDryRun
            | Self::UnusedSchedule
            | Self::InsideOut
            | Self::NeverMade
            | Self::CountFeedsItself
            | Self::MissingPlace
            | Self::CarriedOff => Severity::Warning,
            _ => Severity::Error,
        }
    }
}

/// How bad a problem is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, Serialize)]
#[serde(into = "&'static str")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// The content cannot be used.
    Error,
    /// The content works, but probably not as meant.
    Warning,
}
