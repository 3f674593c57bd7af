//! What goes into a world and what comes out. These are plain values, which name things by id.

pub mod advance;
pub mod command;
pub mod error;
pub mod failure;
pub mod input;
pub mod input_kind;
pub mod outcome;
pub mod settings;
pub mod stint;
pub mod view;
pub mod waste;
pub mod written;
