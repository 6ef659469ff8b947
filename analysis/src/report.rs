//! Writes every file of a study's report.

use std::fmt;
use std::path::{Path, PathBuf};

use adequacy_model::{Store, write_atomically};

use crate::group::Group;
use crate::output::{bubbles, estimates, page, table, terminal};
use crate::{Error, Row};

/// A report that has been written. It displays as the ranking of the criteria.
#[derive(Clone, Debug)]
pub struct Report {
    summary: String,
    index: PathBuf,
}

impl Report {
    /// The path of `index.html`.
    pub fn index(&self) -> &Path {
        &self.index
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.summary)
    }
}

/// Writes the table, the estimates, the figures and the page.
pub fn report(rows: &[Row], store: &Store, study_name: &str) -> Result<Report, Error> {
    // Subjects finish in any order, which must reach neither the files nor the rounding of sums.
    let mut rows: Vec<&Row> = rows.iter().collect();
    rows.sort_by_key(|&row| (&row.project, &row.corpus, row.ecosystem, row.suite));
    write(&store.table(), table::render(&rows)?)?;

    let mut groups = Group::split(&rows);
    write(&store.reports.join("estimates.csv"), estimates::render(&groups)?)?;

    groups.retain(|group| !group.repeats_pool);
    let mut sections = Vec::new();
    for group in &groups {
        let mut figures = Vec::new();
        for relation in &group.relations {
            let name =
                format!("{}-{}-{}.svg", group.suite, group.ecosystem_name(), relation.criterion);
            let svg = bubbles::render(relation, &group.rows)?;
            write(&store.reports.join("figures").join(name), &svg)?;
            figures.push(page::Figure { relation, svg });
        }
        sections.push(page::Section { group, figures });
    }
    let index = store.reports.join("index.html");
    write(&index, page::render(study_name, &sections, &rows)?)?;
    Ok(Report { summary: terminal::render(&groups), index })
}

fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
    write_atomically(path, content.as_ref())
        .map_err(|cause| Error::Write { path: path.to_owned(), cause })
}
