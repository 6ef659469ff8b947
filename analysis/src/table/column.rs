//! The table's columns: their names, their order and what they may hold.

use std::fmt;

use adequacy_model::{Cause, Criterion, MutantStatus, Operator, Stage, TestStatus};
use strum::VariantArray;

/// A column of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Label {
    Project,
    Corpus,
    Ecosystem,
    Suite,
    Outcome,
    Stage,
    Reason,
    Repository,
}

/// A column of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Column {
    Loc,
    Tloc,
    Complexity,
    Coverage(Criterion),
    Mutation,
    PathMean,
    UnmeasuredShare,
    Covered(Criterion),
    Total(Criterion),
    Mutants(MutantStatus),
    Population,
    CutShort,
    Withdrawn,
    Tests(TestStatus),
    DroppedTargets,
    Unstable,
    Kills(Cause),
    Subsuming,
    Detected(Operator),
    Viable(Operator),
    Seconds(Stage),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// From 0 to 1.
    Ratio,
    Count,
    /// Any number from 0 up.
    Amount,
    /// 1 for true and 0 for false.
    Flag,
}

impl Column {
    /// In the order of `table.csv`, which scripts rely on.
    pub fn all() -> Vec<Self> {
        use Column::*;
        fn each<T: VariantArray + Copy>(column: fn(T) -> Column) -> Vec<Column> {
            T::VARIANTS.iter().copied().map(column).collect()
        }
        [
            vec![Loc, Tloc, Complexity],
            each(Coverage),
            vec![Mutation, PathMean, UnmeasuredShare],
            Criterion::VARIANTS.iter().flat_map(|&it| [Covered(it), Total(it)]).collect(),
            each(Mutants),
            vec![Population, CutShort, Withdrawn],
            each(Tests),
            vec![DroppedTargets, Unstable],
            each(Kills),
            vec![Subsuming],
            Operator::VARIANTS.iter().flat_map(|&it| [Detected(it), Viable(it)]).collect(),
            each(Seconds),
        ]
        .concat()
    }

    /// The four coverages and the mutation score.
    pub fn ratios() -> impl Iterator<Item = Self> {
        Criterion::VARIANTS.iter().map(|&it| Self::Coverage(it)).chain([Self::Mutation])
    }

    pub fn kind(self) -> Kind {
        use Column::*;
        match self {
            Coverage(_) | Mutation | PathMean | UnmeasuredShare => Kind::Ratio,
            // Only paths outgrow an integer.
            Complexity | Total(Criterion::Path) | Seconds(_) => Kind::Amount,
            CutShort | Unstable => Kind::Flag,
            _ => Kind::Count,
        }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let own: &str = self.into();
        let name = match self {
            Self::Coverage(criterion) => criterion.to_string(),
            Self::Covered(criterion) | Self::Total(criterion) => format!("{criterion}_{own}"),
            Self::Mutants(status) => format!("{own}_{status}"),
            Self::Tests(status) => format!("{own}_{status}"),
            Self::Kills(cause) => format!("{own}_{cause}"),
            Self::Detected(operator) | Self::Viable(operator) => format!("{own}_{operator}"),
            Self::Seconds(stage) => format!("{own}_{stage}"),
            _ => own.to_owned(),
        };
        f.write_str(&name.replace('-', "_"))
    }
}
