//! What a generation of the subject's classes is made for.

use adequacy_engine::Switch;

use super::Manner;
use crate::form::Form;

#[derive(Clone, Copy, PartialEq)]
pub struct Trial {
    pub manner: Manner,
    pub mutant: Option<Switch>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The tests come out of their order, so only what one does alone can stand.
    Screening,
    Judging,
    /// It repeats a failure, beside the generation in which that happened.
    Confirming,
}

impl Trial {
    pub fn control(manner: Manner) -> Self {
        Self { manner, mutant: None, purpose: Purpose::Judging }
    }

    /// A JVM holds one generation of each name.
    pub fn name(self) -> String {
        let role = match (self.mutant, self.purpose) {
            (None, _) => "control",
            (_, Purpose::Confirming) => "repetition",
            _ => "mutant",
        };
        format!("{:?} {role}", self.manner)
    }

    pub fn request(self) -> Form {
        Form::default()
            .with("generation", (self.manner != Manner::Cold).then(|| self.name()))
            .flag("shareLibraries", self.manner == Manner::Hasty)
    }
}
