//! Analyzes rows, and writes every file of their report.

use std::fmt;
use std::path::{Path, PathBuf};

use adequacy_model::{Reported, Suite};
use itertools::Itertools;
use rayon::prelude::*;

use crate::analyses::Chapter;
use crate::analyses::published::{Comparison, compare};
use crate::analyses::suites::SideBySide;
use crate::figures::formats;
use crate::group::Group;
use crate::output::{estimates, latex, page, readme, terminal};
use crate::{Error, Models, Row, folder, table};

const INDEX: &str = "index.html";
/// A suite from specifications needs this many measured subjects to be fitted.
const ENOUGH_SUBJECTS: usize = 30;

/// What a report says of its rows besides their figures.
#[derive(Clone, Copy, Default)]
pub struct About<'a> {
    pub name: &'a str,
    /// Where the subjects come from, as a phrase.
    pub source: &'a str,
    /// Numbers that were published for them.
    pub reported: &'a [Reported],
}

/// It displays as the finding and the ranking of the criteria.
pub struct Report<'a> {
    pub(crate) about: About<'a>,
    pub(crate) rows: Vec<&'a Row>,
    pub(crate) chapters: Vec<Chapter<'a>>,
    /// Those that are only tabulated.
    unfitted: Vec<Group<'a>>,
    pub(crate) comparison: Option<Comparison>,
}

impl<'a> Report<'a> {
    pub fn new(rows: &'a [Row], about: About<'a>) -> Self {
        // Subjects finish in any order, which must reach neither the files nor the resamples.
        let mut rows: Vec<&Row> = rows.iter().collect();
        rows.sort_by_cached_key(|&row| {
            let values: Vec<_> = row.values.values().map(|value| value.to_bits()).collect();
            (row.project.to_lowercase(), &row.corpus, &row.ecosystem, &row.suite, values)
        });
        let measured =
            rows.iter().filter(|row| row.loss.is_none()).counts_by(|row| row.suite.as_str());
        let (unfitted, fitted): (Vec<_>, Vec<_>) =
            Group::split(&rows).into_iter().partition(|group| {
                group.suite.parse().is_ok_and(Suite::is_specified)
                    && measured.get(group.suite) < Some(&ENOUGH_SUBJECTS)
            });
        let chapters: Vec<_> = fitted.into_par_iter().map(Chapter::new).collect();
        Self { about, rows, comparison: compare(about.reported, &chapters), chapters, unfitted }
    }

    pub(crate) fn side_by_side(&self) -> Option<SideBySide<'_>> {
        SideBySide::new(&self.chapters, &self.unfitted, &self.rows)
    }

    pub fn write_table(&self, path: &Path) -> Result<(), Error> {
        folder::write(path, &table::write::render(&self.rows)?)
    }

    /// Every file but the PNG and PDF copies of the figures, by its path in the report's folder.
    pub fn documents(&self) -> Result<Vec<(String, Vec<u8>)>, Error> {
        let mut documents = vec![
            (estimates::FILE.to_owned(), estimates::render(&self.chapters)?),
            (Models::FILE.to_owned(), serde_json::to_vec_pretty(&Models::of(self))?),
            ("README.md".to_owned(), readme::render(self)?.into()),
            (INDEX.to_owned(), page::render(self)?.into()),
        ];
        let latex = latex::render(self)?.into_iter();
        documents.extend(latex.map(|(name, text)| (format!("latex/{name}.tex"), text.into())));
        for chapter in &self.chapters {
            let figures = chapter.figures().map(|it| (chapter.figure_path(it), it.svg.clone()));
            documents.extend(figures.map(|(path, svg)| (format!("{path}.svg"), svg.into())));
        }
        Ok(documents)
    }

    /// Returns the path of the page.
    pub fn write(&self, folder: &Path) -> Result<PathBuf, Error> {
        let documents = self.documents()?;
        let figures = documents.par_iter().filter_map(|(name, svg)| {
            let stem = name.strip_suffix(".svg")?;
            let named =
                |[png, pdf]: [_; 2]| [(format!("{stem}.png"), png), (format!("{stem}.pdf"), pdf)];
            Some(formats::convert(svg).map(named).map_err(|it| Error::Figure(it.to_string())))
        });
        let copies = figures.collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
        folder::replace(folder, &copies.chain(documents).collect())?;
        Ok(folder.join(INDEX))
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&terminal::render(self))
    }
}
