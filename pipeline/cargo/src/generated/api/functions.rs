//! Operations for a library's functions, methods and constants.

use adequacy_generate::Role;
use adequacy_model::Obstacle;
use rustdoc_types::{Attribute, Function, Impl, Item, ItemEnum, Type};

use super::Lister;
use super::bounds::traits_of;
use super::catalog::{COLLECT, Draft};
use super::index::spelled;
use super::scope::Scope;
use super::types::{Ty, listed};

/// The traits of `std::fmt`, with what calls on each.
const FORMATS: &[(&str, &str)] = &[
    ("Display", "$r$.to_string()"),
    ("Display", r#"format!("{:>12.3}", $r$)"#),
    ("Debug", r#"format!("{:#?}", $r$)"#),
    ("Binary", r#"format!("{:b}", $r$)"#),
    ("Octal", r#"format!("{:o}", $r$)"#),
    ("LowerHex", r#"format!("{:x}", $r$)"#),
    ("UpperHex", r#"format!("{:X}", $r$)"#),
    ("LowerExp", r#"format!("{:e}", $r$)"#),
    ("UpperExp", r#"format!("{:E}", $r$)"#),
];

/// What a function is a member of.
enum Owner<'a> {
    Module,
    Type(&'a Ty),
    Trait(&'a Ty, &'a Ty),
}

impl<'a> Lister<'a> {
    pub(super) fn add_item(&mut self, mut scope: Scope<'a>, item: &'a Item, path: &str) {
        let (template, written) = match &item.inner {
            ItemEnum::Function(function) => {
                return self.add_function(scope, item, function, path, Owner::Module);
            }
            // An alias names an instance that its authors have in mind.
            ItemEnum::TypeAlias(alias) if alias.generics.params.is_empty() => {
                let (index, ty) = (self.index, scope.resolve(&alias.type_));
                let generic = ty.split().filter(|(_, arguments)| !arguments.is_empty());
                for (item, block) in generic.iter().flat_map(|(path, _)| index.impls_for(path)) {
                    self.add_impl(Scope::new(index, 0), item, block, Some(&ty));
                }
                return;
            }
            ItemEnum::Constant { type_, .. } => (path.to_owned(), scope.resolve(type_)),
            ItemEnum::Static(it) if !it.is_mutable && !it.is_unsafe => {
                match scope.resolve(&it.type_) {
                    ty @ Ty::Reference { .. } => (path.to_owned(), ty),
                    ty => (format!("(&{path})"), ty.behind(false)),
                }
            }
            _ => return,
        };
        self.add_constant(template, written);
    }

    fn add_constant(&mut self, template: String, ty: Ty) {
        if !ty.is_plain() && ty.is_nameable() {
            self.catalog.add(self.index, Draft::new(Role::Action, template, vec![], ty));
        }
    }

    /// With no `instance`, the scope chooses the block's generic parameters.
    pub(super) fn add_impl(
        &mut self,
        mut scope: Scope<'a>,
        item: &Item,
        block: &'a Impl,
        instance: Option<&Ty>,
    ) {
        let index = self.index;
        match instance {
            Some(ty) => _ = scope.unify(&block.generics, &block.for_, ty),
            None => _ = scope.declare(&block.generics),
        }
        let own = scope.resolve(&block.for_);
        scope.bind("Self", own.clone());
        let mut members: Vec<_> = index.items(&block.items).collect();
        for member in &members {
            if let ItemEnum::AssocType { type_: Some(written), .. } = &member.inner {
                let ty = scope.resolve(written);
                scope.bind(&format!("Self::{}", spelled(member)), ty);
            }
        }
        let mut implemented = None;
        if let Some(bound) = &block.trait_ {
            // A dependency's trait, or a private one, is no part of what a test can name.
            let Some(path) = index.path(bound.id).filter(|path| path != "std::ops::Drop") else {
                return;
            };
            let arguments = scope.arguments(bound);
            if item.attrs.contains(&Attribute::AutomaticallyDerived) {
                return self.add_derived(&own, &path);
            } else if let Some(Item { inner: ItemEnum::Trait(declared), crate_id: 0, .. }) =
                index.item(bound.id)
            {
                let is_provided = |it: &&Item| {
                    it.name.as_ref().is_some_and(|it| block.provided_trait_methods.contains(it))
                };
                let inherited: Vec<_> = (index.items(&declared.items).filter(is_provided))
                    .filter(|it| members.iter().all(|member| member.name != it.name))
                    .collect();
                members.extend(inherited);
                for (parameter, ty) in declared.generics.params.iter().zip(&arguments) {
                    scope.bind(&parameter.name, ty.clone());
                }
            }
            implemented = Some(Ty::Named(path, arguments));
        }
        let qualifier = match &implemented {
            Some(implemented) => format!("<{own} as {implemented}>"),
            None => own.as_qualifier(),
        };
        for member in members {
            let path = format!("{qualifier}::{}", spelled(member));
            match &member.inner {
                ItemEnum::Function(function) => {
                    let owner =
                        implemented.as_ref().map_or(Owner::Type(&own), |it| Owner::Trait(&own, it));
                    self.add_function(scope.clone(), member, function, &path, owner)
                }
                ItemEnum::AssocConst { type_, .. } if own.is_nameable() => {
                    self.add_constant(path, scope.resolve(type_))
                }
                _ => {}
            }
        }
    }

    /// Derived code is not measured, but these two give values.
    fn add_derived(&mut self, own: &Ty, implemented: &str) {
        let (template, parameters) = match implemented {
            "Clone" => ("$r$.clone()".to_owned(), vec![own.clone().behind(false)]),
            "Default" if own.is_nameable() => (format!("<{own} as Default>::default()"), vec![]),
            _ => return,
        };
        self.catalog.add(self.index, Draft::new(Role::Action, template, parameters, own.clone()));
    }

    fn add_function(
        &mut self,
        mut scope: Scope<'a>,
        item: &Item,
        function: &'a Function,
        path: &str,
        owner: Owner,
    ) {
        let generic = scope.declare(&function.generics);
        scope.in_parameter = true;
        let mut parameters: Vec<_> =
            function.sig.inputs.iter().map(|(_, it)| scope.resolve(it)).collect();
        scope.in_parameter = false;
        let (suffix, mut result) = self.result(&mut scope, function.sig.output.as_ref());

        let owners = match owner {
            Owner::Module => vec![],
            Owner::Type(own) => vec![own],
            Owner::Trait(own, implemented) => vec![own, implemented],
        };
        let obstacle = match &function.header {
            header if header.is_unsafe => Some(Obstacle::Unsafe),
            header if header.is_async => Some(Obstacle::Async),
            _ if !generic.iter().all(Ty::is_nameable) => Some(Obstacle::GenericBounds),
            _ if !owners.into_iter().chain(&parameters).all(Ty::is_nameable) => {
                Some(Obstacle::UnsupportedType)
            }
            _ => None,
        };
        let functions = &mut self.catalog.api.functions;
        let position = *self.functions.entry(item.id).or_insert_with(|| {
            let obstacle = obstacle.unwrap_or(Obstacle::UnsupportedType);
            functions.push(adequacy_generate::Function { name: path.to_owned(), obstacle });
            self.catalog.lines.push(item.span.as_ref().map_or(0..=0, |it| it.begin.0..=it.end.0));
            functions.len() - 1
        });
        if obstacle.is_some() {
            return;
        }

        let generic =
            if generic.is_empty() { String::new() } else { format!("::<{}>", listed(generic)) };
        let holes = |first| listed((first..function.sig.inputs.len()).map(|it| format!("${it}$")));
        let has_receiver = function.sig.inputs.first().is_some_and(|(name, _)| name == "self");
        let format = |of: &Ty| {
            FORMATS
                .iter()
                .filter(|it| of.is(&format!("std::fmt::{}", it.0)))
                .map(|it| it.1.to_owned())
                .collect()
        };
        let templates: Vec<String> = match owner {
            Owner::Trait(_, implemented)
                if parameters.get(1).is_some_and(is_formatter)
                    && !Vec::is_empty(&format(implemented)) =>
            {
                (parameters, result) = (parameters[..1].to_vec(), Ty::named("String"));
                format(implemented)
            }
            Owner::Type(_) if has_receiver => {
                vec![format!("$r$.{}{generic}({}){suffix}", spelled(item), holes(1))]
            }
            _ => vec![format!("{path}{generic}({}){suffix}", holes(0))],
        };
        let is_elided = |it: &Type| matches!(it, Type::BorrowedRef { lifetime: None, .. });
        for template in templates {
            let draft = Draft {
                function: Some(position),
                home: self.home(item),
                may_panic: item
                    .docs
                    .as_ref()
                    .is_some_and(|docs| docs.to_lowercase().contains("panic")),
                may_store: !function.sig.inputs.iter().all(|(_, it)| is_elided(it)),
                ..Draft::new(Role::Action, template, parameters.clone(), result.clone())
            };
            self.catalog.add(self.index, draft);
        }
    }

    /// An `impl` type has no name, so the call goes on to make something that has.
    fn result(&self, scope: &mut Scope<'a>, written: Option<&'a Type>) -> (&'static str, Ty) {
        let Some(written) = written else { return ("", Ty::UNIT) };
        let bounds = if let Type::ImplTrait(bounds) = written { traits_of(bounds) } else { vec![] };
        let named = |ending| {
            bounds.iter().find(|it| {
                self.index
                    .path(it.id)
                    .is_some_and(|it| it.ends_with(ending) && !it.contains("Into"))
            })
        };
        match (named("Iterator"), named("Display")) {
            (Some(bound), _) => (COLLECT, scope.member("", bound, "Item").in_vec()),
            (_, Some(_)) => (".to_string()", Ty::named("String")),
            _ => ("", scope.resolve(written)),
        }
    }
}

fn is_formatter(ty: &Ty) -> bool {
    ty.holds(&|part| part.is("std::fmt::Formatter"))
}
