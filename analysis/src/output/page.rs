//! Fills `templates/index.html`.

use adequacy_model::Criterion;
use askama::Template;
use strum::VariantArray;

use super::number::rounded;
use crate::Row;
use crate::group::Group;
use crate::relation::Relation;

pub struct Section<'a> {
    pub group: &'a Group<'a>,
    pub figures: Vec<Figure<'a>>,
}

pub struct Figure<'a> {
    pub relation: &'a Relation,
    pub svg: String,
}

#[derive(Template)]
#[template(path = "index.html")]
struct Page<'a> {
    study: &'a str,
    sections: &'a [Section<'a>],
    criteria: &'a [Criterion],
    rows: &'a [&'a Row],
}

pub fn render(study: &str, sections: &[Section], rows: &[&Row]) -> askama::Result<String> {
    Page { study, sections, criteria: Criterion::VARIANTS, rows }.render()
}
