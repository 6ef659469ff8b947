//! The operations of a module: what the search knows of each, and the member that stands for it.

use std::collections::{BTreeSet, HashMap};

use adequacy_generate::{
    Api, Function, LiteralKind, Operation, Parameter, Passing, Role, Type, TypeId,
};
use adequacy_model::Obstacle;
use serde::Serialize;

use super::classes::{
    Class, Classes, Kind, Member, OBJECT, PRIMITIVES, STRING, Use, element, innermost, is_plain,
    is_primitive,
};

const JDK: &str = include_str!("jdk.txt");

/// The JDK's methods that are called on a subclass which does not override them.
const INHERITED: &[&str] = &["add", "append", "close", "flush", "get", "put", "read", "write"];

/// What stands for a parameter of a collection's type: the first that fits.
const CONTAINERS: &[(Kind, &str)] = &[
    (Kind::Collection, "java.util.ArrayList"),
    (Kind::Collection, "java.util.LinkedHashSet"),
    (Kind::Collection, "java.util.TreeSet"),
    (Kind::Collection, "java.util.LinkedList"),
    (Kind::Collection, "java.util.Vector"),
    (Kind::Map, "java.util.LinkedHashMap"),
    (Kind::Map, "java.util.TreeMap"),
    (Kind::Map, "java.util.Properties"),
];
const LENGTHS: [usize; 5] = [0, 1, 2, 3, 5];

#[derive(Default)]
pub struct Catalog {
    pub api: Api,
    /// These two run parallel to those of `api`.
    pub types: Vec<Use>,
    pub forms: Vec<Form>,
    pub classes: Classes,
    /// The names of the subject's classes.
    pub own: Vec<String>,
    ids: HashMap<Use, TypeId>,
}

/// As the harness's explorer reads it.
#[derive(Serialize)]
pub struct Form {
    pub kind: Kind,
    pub owner: String,
    pub name: String,
    /// Erased, and without a receiver.
    parameters: Vec<String>,
    result: Option<TypeId>,
    #[serde(skip)]
    pub has_receiver: bool,
    /// The erased type of its expression.
    #[serde(skip)]
    pub declared: String,
}

/// The lines of the JDK's list: a role, a class, a member and its parameters.
fn jdk_members() -> impl Iterator<Item = (Role, String, &'static str, Vec<String>)> {
    let qualified = |name: &str| match name.starts_with(char::is_uppercase) {
        true => format!("java.lang.{name}"),
        false => name.to_owned(),
    };
    JDK.lines().filter_map(move |line| {
        let mut words = line.split(' ');
        let role = match words.next()? {
            "helper" => Role::Helper,
            "action" => Role::Action,
            "observer" => Role::Observer,
            _ => return None,
        };
        Some((role, qualified(words.next()?), words.next()?, words.map(qualified).collect()))
    })
}

/// The other classes that must be described, once the subject's own are.
pub fn mentioned(own: &Classes) -> BTreeSet<String> {
    let members = own.0.values().flat_map(|class| &class.members);
    let uses = members.flat_map(|member| member.parameters.iter().chain([&member.result]));
    let names = uses.flat_map(|it| it.arguments.iter().chain([&it.name]));
    let names = names.chain(own.0.values().flat_map(|class| &class.supertypes)).cloned();
    let listed =
        jdk_members().flat_map(|(_, class, _, parameters)| parameters.into_iter().chain([class]));
    let fixed = CONTAINERS.iter().map(|it| it.1).chain([
        "java.util.Enumeration",
        "java.util.Comparator",
        "java.nio.file.Path",
    ]);
    let boxes = PRIMITIVES.iter().map(|it| format!("java.lang.{}", it.2));
    let all = names.chain(listed).chain(fixed.map(str::to_owned)).chain(boxes);
    all.map(|name| innermost(&name).to_owned()).filter(|it| !own.0.contains_key(it)).collect()
}

impl Catalog {
    /// The literals of `own` classes are those of the API at the same positions.
    pub fn new(classes: Classes, own: Vec<String>) -> Self {
        let mut catalog = Self { own, ..Self::default() };
        for (home, name) in catalog.own.clone().iter().enumerate() {
            if let Some(class) = classes.0.get(name) {
                catalog.id(&Use::raw(name));
                class.members.iter().for_each(|it| catalog.add_own(&classes, class, it, home));
            }
        }
        catalog.add_foreign(&classes);
        catalog.link_types(&classes);
        Self { classes, ..catalog }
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

    /// Makes values of the types that parameters ask for, and looks at those that results have.
    fn add_foreign(&mut self, classes: &Classes) {
        let mut waiting: Vec<_> = jdk_members()
            .filter_map(|(role, class, name, parameters)| {
                let class = classes.0.get(&class)?;
                // Interfaces do not list the methods of `Object`.
                let member =
                    class.members.iter().chain(&classes.0.get(OBJECT)?.members).find(|it| {
                        (it.name == name || name == "new" && it.kind == Kind::Constructor)
                            && it.parameters.iter().map(|it| &it.name).eq(&parameters)
                    })?;
                Some((role, class, member))
            })
            .collect();
        let (mut next, mut asked) = (0, BTreeSet::new());
        let add = |catalog: &mut Self, role, class: &Class, member: &Member| {
            let receiver = (!member.is_static && member.kind != Kind::Constructor)
                .then(|| Use::raw(&class.name));
            let owner = if member.declarer == OBJECT { OBJECT } else { &class.name };
            catalog.add(classes, role, (owner, member), receiver);
        };
        while let Some(operation) = self.api.operations.get(next) {
            let skipped =
                usize::from(self.forms[next].has_receiver && operation.role != Role::Helper);
            let wanted: Vec<_> =
                operation.parameters.iter().skip(skipped).map(|it| it.of).collect();
            next += 1;
            for of in wanted.into_iter().filter(|&of| asked.insert(of)) {
                let ty = self.types[of].clone();
                self.add_containers(classes, &ty);
                let fits = |member: &Member| match ty.name.as_str() {
                    OBJECT => member.result.name == OBJECT,
                    wanted => classes.is_subtype(&member.result.name, wanted),
                };
                let listed: Vec<_> =
                    waiting.extract_if(.., |it| it.0 == Role::Helper && fits(it.2)).collect();
                listed.into_iter().for_each(|(role, class, member)| add(self, role, class, member));
                let class = classes.0.get(&ty.name).filter(|it| {
                    !self.is_own(&it.name) && !is_plain(&it.name) && ty.arguments.is_empty()
                });
                for (class, member) in
                    class.iter().flat_map(|&class| class.members.iter().map(move |it| (class, it)))
                {
                    let is_constant = member.kind == Kind::Field
                        && member.is_static
                        && member.is_final
                        && member.result.name == ty.name;
                    let is_library = class.is_constructible && !class.name.starts_with("java");
                    if is_constant || is_library && member.kind == Kind::Constructor {
                        add(self, Role::Helper, class, member);
                    }
                }
            }
        }
        waiting
            .into_iter()
            .filter(|it| it.0 != Role::Helper)
            .for_each(|(role, class, member)| add(self, role, class, member));
    }

    fn add_containers(&mut self, classes: &Classes, ty: &Use) {
        let argument =
            |position: usize| Use::raw(ty.arguments.get(position).map_or(OBJECT, String::as_str));
        let container = CONTAINERS.iter().find(|it| classes.is_subtype(it.1, &ty.name));
        let is_collection = ty.name.starts_with("java.util.") || ty.name == "java.lang.Iterable";
        let mut makers = Vec::new();
        if ty.name == "[B" {
            makers.push((Kind::Same, ty.name.clone(), vec![Use::raw("bytes")]));
        } else if let Some(element) = element(&ty.name) {
            makers.extend(
                LENGTHS
                    .map(|length| (Kind::Array, ty.name.clone(), vec![Use::raw(element); length])),
            );
        } else if let Some(&(kind, class)) = container.filter(|_| is_collection) {
            let entry = match kind {
                _ if ty.name == "java.util.Properties" => vec![Use::raw(STRING); 2],
                Kind::Map => vec![argument(0), argument(1)],
                _ => vec![argument(0)],
            };
            makers.extend(
                LENGTHS[..4]
                    .iter()
                    .map(|&length| (kind, class.to_owned(), vec![&entry[..]; length].concat())),
            );
        } else if ty.name == "java.lang.Class" {
            let own =
                self.own.iter().map(String::as_str).filter(|it| classes.spelling(it).is_some());
            let all = [STRING, "java.lang.Integer", OBJECT].into_iter().chain(own);
            let fitting = all.filter(|it| classes.is_subtype(it, &argument(0).name));
            makers.extend(fitting.take(8).map(|name| (Kind::Class, name.to_owned(), vec![])));
        }
        for (kind, owner, parameters) in makers {
            self.add(classes, Role::Helper, (&owner, &made(kind, parameters, ty.clone())), None);
        }
    }

    /// There is none if a test cannot name its owner or the type of a parameter.
    fn add(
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
                let nullable = role == Role::Action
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
fn made(kind: Kind, parameters: Vec<Use>, result: Use) -> Member {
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
