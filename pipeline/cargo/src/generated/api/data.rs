//! Operations for the public fields and variants of a library's structs and enums.

use adequacy_generate::Role;
use rustdoc_types::{Attribute, Id, Item, ItemEnum, StructKind, VariantKind};

use super::Lister;
use super::catalog::Draft;
use super::index::spelled;
use super::scope::Scope;
use super::types::{Ty, listed};

/// The public fields of a struct or a variant.
struct Fields {
    ids: Vec<Id>,
    are_all: bool,
    brackets: Brackets,
}

#[derive(Clone, Copy)]
enum Brackets {
    None,
    Round,
    Curly,
}

impl<'a> Lister<'a> {
    /// `ty` is an instance of the type at `path`, which need not be the library's.
    pub(super) fn add_data(&mut self, path: &str, ty: &Ty) {
        let index = self.index;
        let mut ids = index.paths.iter().filter(|(_, own)| *own == path).map(|(&id, _)| id);
        let Some((item, generics)) = ids.find_map(|id| index.item(id).zip(index.generics(id)))
        else {
            return;
        };
        let mut scope = Scope::new(index, 0);
        scope.bind("Self", ty.clone());
        generics
            .params
            .iter()
            .zip(ty.parts())
            .for_each(|(it, part)| scope.bind(&it.name, part.clone()));
        let variants = match &item.inner {
            ItemEnum::Enum(it) => index
                .items(&it.variants)
                .map(|it| (it, format!("{path}::{}", spelled(it))))
                .collect(),
            _ => vec![(item, path.to_owned())],
        };
        for (variant, path) in variants {
            let Some(Fields { ids, are_all, brackets }) = fields(variant) else { continue };
            let members = ids.iter().filter_map(|&id| match index.item(id)? {
                field @ Item { inner: ItemEnum::StructField(written), .. } => {
                    Some((spelled(field), scope.resolve(written)))
                }
                _ => None,
            });
            let members: Vec<_> = members.collect();
            if are_all && !variant.attrs.contains(&Attribute::NonExhaustive) {
                let holes = members.iter().enumerate();
                let template = match brackets {
                    Brackets::None => path,
                    Brackets::Round => {
                        format!("{path}({})", listed(holes.map(|(at, _)| format!("${at}$"))))
                    }
                    Brackets::Curly => format!(
                        "{path} {{ {} }}",
                        listed(holes.map(|(at, it)| format!("{}: ${at}$", it.0)))
                    ),
                };
                let parameters = members.iter().map(|(_, ty)| ty.clone()).collect();
                self.catalog.add(index, Draft::new(Role::Helper, template, parameters, ty.clone()));
            }
            for (name, field) in members.into_iter().filter(|_| variant.id == item.id) {
                self.add_field(item, ty, &name, field);
            }
        }
    }

    fn add_field(&mut self, item: &Item, ty: &Ty, name: &str, field: Ty) {
        let (getter, result) = match &field {
            _ if field.primitive().is_some() => (format!("$r$.{name}"), field.clone()),
            _ => (format!("(&$r$.{name})"), field.clone().behind(false)),
        };
        let setter = vec![ty.clone().behind(true), field];
        for draft in [
            Draft::new(Role::Action, getter, vec![ty.clone().behind(false)], result),
            Draft::new(Role::Action, format!("$r$.{name} = $1$"), setter, Ty::UNIT),
        ] {
            self.catalog.add(self.index, Draft { home: self.home(item), may_store: true, ..draft });
        }
    }
}

fn fields(item: &Item) -> Option<Fields> {
    let unit = || Fields { ids: vec![], are_all: true, brackets: Brackets::None };
    let tuple = |ids: &[Option<Id>]| Fields {
        ids: ids.iter().flatten().copied().collect(),
        are_all: !ids.contains(&None),
        brackets: Brackets::Round,
    };
    let named = |ids: &[Id], hides: bool| Fields {
        ids: ids.to_vec(),
        are_all: !hides,
        brackets: Brackets::Curly,
    };
    Some(match &item.inner {
        ItemEnum::Struct(it) => match &it.kind {
            StructKind::Unit => unit(),
            StructKind::Tuple(ids) => tuple(ids),
            StructKind::Plain { fields, has_stripped_fields } => {
                named(fields, *has_stripped_fields)
            }
        },
        ItemEnum::Variant(it) => match &it.kind {
            VariantKind::Plain => unit(),
            VariantKind::Tuple(ids) => tuple(ids),
            VariantKind::Struct { fields, has_stripped_fields } => {
                named(fields, *has_stripped_fields)
            }
        },
        _ => return None,
    })
}
