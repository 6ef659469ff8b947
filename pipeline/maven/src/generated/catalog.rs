//! The operations of a module: what the search knows of each, and the member that stands for it.

use std::collections::HashMap;

use adequacy_generate::{
    Api, Claim, Function, LiteralKind, Operation, Parameter, Passing, Role, Type, TypeId,
};
use adequacy_model::{Generator, Obstacle};
use serde::Serialize;

use super::classes::{
    Class, Classes, Kind, Member, OBJECT, PRIMITIVES, STRING, Use, is_plain, is_primitive,
};

/// The JDK's methods that are called on a subclass which does not override them.
const INHERITED: &[&str] = &["add", "append", "close", "flush", "get", "put", "read", "write"];

#[derive(Default)]
pub struct Catalog {
    pub api: Api,
    /// These two run parallel to those of `api`.
    pub types: Vec<Use>,
    pub forms: Vec<Form>,
    pub classes: Classes,
    /// The names of the subject's classes.
    pub own: Vec<String>,
    /// Whether collections are made in every short length, so that failures shrink to the least.
    pub is_thorough: bool,
    ids: HashMap<Use, TypeId>,
}

/// As the harness's explorer reads it.
#[derive(Serialize)]
pub struct Form {
    pub kind: Kind,
    pub owner: String,
    pub name: String,
    /// Erased, and without a receiver.
    pub parameters: Vec<String>,
    result: Option<TypeId>,
    #[serde(skip)]
    pub has_receiver: bool,
    /// The erased type of its expression.
    #[serde(skip)]
    pub declared: String,
}

impl Catalog {
    /// The literals of `own` classes are those of the API at the same positions.
    pub fn new(classes: Classes, own: Vec<String>, generator: &Generator) -> Self {
        let is_property = matches!(generator, Generator::Property { .. });
        let mut catalog = Self { own, is_thorough: is_property, ..Self::default() };
        for (home, name) in catalog.own.clone().iter().enumerate() {
            if let Some(class) = classes.0.get(name) {
                catalog.id(&Use::raw(name));
                class.members.iter().for_each(|it| catalog.add_own(&classes, class, it, home));
            }
        }
        catalog.add_foreign(&classes);
        catalog.link_types(&classes);
        catalog.classes = classes;
        Claim::all(generator).iter().for_each(|claim| catalog.add_claim(claim));
        if is_property {
            catalog.add_contracts();
        }
        catalog
    }

    pub fn is_own(&self, name: &str) -> bool {
        self.own.binary_search_by_key(&name, String::as_str).is_ok()
    }

    fn add_own(&mut self, classes: &Classes, class: &Class, member: &Member, home: usize) {
        let is_inherited = member.declarer != class.name;
        let has_twin = class.members.iter().any(|other| {
            !other.is_bridge
                && other.declarer == member.declarer
                && other.name == member.name
                && other.parameters.len() == member.parameters.len()
        });
        let (mut owner, mut is_counted) = (&class.name, true);
        match &member.visible_in {
            // Its own supertypes have the operations for what it overrides of theirs.
            Some(other)
                if class.spelling.is_none()
                    && !is_inherited
                    && !self.is_own(other)
                    && !member.is_static =>
            {
                (owner, is_counted) = (other, false)
            }
            _ if class.spelling.is_none() || member.is_bridge && has_twin => return,
            _ if member.kind == Kind::Constructor && !class.is_constructible => return,
            _ if !is_inherited => {}
            _ if self.is_own(&member.declarer) && classes.spelling(&member.declarer).is_none() => {}
            _ if self.is_own(&member.declarer) || !INHERITED.contains(&member.name.as_str()) => {
                return;
            }
            _ => is_counted = false,
        }
        let has_receiver = !member.is_static && member.kind != Kind::Constructor;
        let role = match member.kind {
            Kind::Field
                if member.is_static && (!member.is_final || is_plain(&member.result.name)) =>
            {
                return;
            }
            Kind::Field if member.is_static => Role::Helper,
            _ if has_receiver && member.parameters.is_empty() && is_plain(&member.result.name) => {
                Role::Observer
            }
            _ => Role::Action,
        };
        let function = (is_counted && member.kind != Kind::Field).then(|| {
            let parameters: Vec<_> = member
                .parameters
                .iter()
                .map(|it| classes.spelling(&it.name).unwrap_or(it.name.clone()))
                .collect();
            let name = if member.kind == Kind::Constructor {
                String::new()
            } else {
                format!(".{}", member.name)
            };
            let name = format!("{owner}{name}({})", parameters.join(", "));
            self.api.functions.push(Function { name, obstacle: Obstacle::UnsupportedType });
            self.api.functions.len() - 1
        });
        let receiver = has_receiver.then(|| Use::raw(&class.name));
        if let Some(added) = self.add(classes, role, (owner, member), receiver.clone()) {
            (added.function, added.home) = (function, Some(home));
        }
        if member.kind == Kind::Field && has_receiver && !member.is_final {
            let assignment = made(Kind::Assignment, vec![member.result.clone()], Use::raw("void"));
            self.add(
                classes,
                Role::Action,
                (owner, &Member { name: member.name.clone(), ..assignment }),
                receiver,
            );
        }
    }

    /// There is none if a test cannot name its owner or the type of a parameter.
    pub(super) fn add(
        &mut self,
        classes: &Classes,
        role: Role,
        (owner, member): (&str, &Member),
        receiver: Option<Use>,
    ) -> Option<&mut Operation> {
        let mut names = member.parameters.iter().map(|it| it.name.as_str()).chain([owner]);
        names.all(|name| name == "bytes" || classes.spelling(name).is_some()).then_some(())?;
        let has_receiver = receiver.is_some();
        let parameters =
            receiver.iter().chain(&member.parameters).enumerate().map(|(position, ty)| {
                let nullable = matches!(role, Role::Action | Role::StandIn)
                    && !is_primitive(&ty.name)
                    && (position > 0 || !has_receiver);
                Parameter { nullable, ..Parameter::new(self.id(ty), Passing::Aliased) }
            });
        let parameters = parameters.collect();
        let gives_object = member.kind == Kind::Same
            || !is_plain(&member.result.name) && member.result.name != "void";
        let result = gives_object.then(|| self.id(&member.result));
        let is_member = matches!(member.kind, Kind::Constructor | Kind::Method);
        self.forms.push(Form {
            kind: member.kind,
            owner: owner.to_owned(),
            name: member.name.clone(),
            parameters: member
                .parameters
                .iter()
                .filter(|_| is_member)
                .map(|it| it.name.clone())
                .collect(),
            result,
            has_receiver,
            declared: member.result.name.clone(),
        });
        Some(self.api.operations.push_mut(Operation {
            role,
            parameters,
            result,
            borrows: false,
            function: None,
            home: None,
        }))
    }

    /// Only the arguments of the JDK's types are kept, and only those that say something.
    fn id(&mut self, ty: &Use) -> TypeId {
        let is_telling = ty.name.starts_with("java.")
            && ty.name != "java.util.Comparator"
            && ty.arguments.iter().any(|it| it != OBJECT);
        let ty = if is_telling && !ty.name.starts_with("java.util.function.") {
            ty.clone()
        } else {
            Use::raw(&ty.name)
        };
        *self.ids.entry(ty).or_insert_with_key(|ty| {
            self.api.types.push(Type { literal: literal_kind(&ty.name), supertypes: Vec::new() });
            self.types.push(ty.clone());
            self.types.len() - 1
        })
    }

    fn link_types(&mut self, classes: &Classes) {
        for name in PRIMITIVES.iter().map(|it| it.0).chain([STRING]) {
            self.id(&Use::raw(name));
        }
        for (id, ty) in self.types.iter().enumerate() {
            let boxed = PRIMITIVES
                .iter()
                .find(|it| it.0 == ty.name)
                .map(|it| format!("java.lang.{}", it.2));
            let is_common = ["int", "double", "boolean"].contains(&ty.name.as_str());
            let takes = |taker: &Use| match &boxed {
                Some(boxed) => {
                    *boxed == taker.name || is_common && classes.is_subtype(boxed, &taker.name)
                }
                None => {
                    let agree = taker.arguments.is_empty()
                        || taker.arguments == ty.arguments
                        || !ty.name.starts_with("java.util.") && ty.arguments.is_empty();
                    ty.name != "bytes" && agree && classes.is_subtype(&ty.name, &taker.name)
                }
            };
            let takers =
                (0..self.types.len()).filter(|&other| other != id && takes(&self.types[other]));
            self.api.types[id].supertypes = takers.collect();
        }
    }
}

/// A member that no class declares.
pub fn made(kind: Kind, parameters: Vec<Use>, result: Use) -> Member {
    let (name, declarer, visible_in) = Default::default();
    Member {
        kind,
        name,
        declarer,
        visible_in,
        is_static: true,
        is_final: true,
        is_bridge: false,
        parameters,
        result,
    }
}

fn literal_kind(name: &str) -> Option<LiteralKind> {
    Some(match name {
        "boolean" => LiteralKind::Bool,
        "byte" => LiteralKind::integer(8, true),
        "short" => LiteralKind::integer(16, true),
        "int" => LiteralKind::integer(32, true),
        "long" => LiteralKind::integer(64, true),
        "float" | "double" => LiteralKind::Float,
        "char" => LiteralKind::Char,
        STRING => LiteralKind::Text,
        "bytes" => LiteralKind::Bytes,
        _ => return None,
    })
}
