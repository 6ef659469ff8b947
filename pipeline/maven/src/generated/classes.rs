//! Classes, as the harness's explorer describes them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub const OBJECT: &str = "java.lang.Object";
pub const STRING: &str = "java.lang.String";

/// Each primitive, with its letter in the name of an array and its box.
pub const PRIMITIVES: [(&str, &str, &str); 8] = [
    ("boolean", "Z", "Boolean"),
    ("byte", "B", "Byte"),
    ("short", "S", "Short"),
    ("char", "C", "Character"),
    ("int", "I", "Integer"),
    ("long", "J", "Long"),
    ("float", "F", "Float"),
    ("double", "D", "Double"),
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Class {
    pub name: String,
    /// As a test spells it, if it can.
    pub spelling: Option<String>,
    pub is_constructible: bool,
    pub is_interface: bool,
    /// Superclasses come first.
    pub supertypes: Vec<String>,
    pub members: Vec<Member>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub kind: Kind,
    pub name: String,
    pub declarer: String,
    /// The first type that tests can name and that has this method.
    pub visible_in: Option<String>,
    pub is_static: bool,
    pub is_final: bool,
    pub is_bridge: bool,
    pub parameters: Vec<Use>,
    pub result: Use,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Constructor,
    Method,
    Field,
    /// To a field.
    Assignment,
    /// A class literal.
    Class,
    /// A variable that holds a literal.
    Same,
    Array,
    Collection,
    Map,
    /// A proxy for an interface.
    Proxy,
}

/// An erased type, with its erased arguments.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Use {
    pub name: String,
    pub arguments: Vec<String>,
}

impl Use {
    pub fn raw(name: &str) -> Self {
        Self { name: name.to_owned(), arguments: Vec::new() }
    }
}

/// By name.
#[derive(Default)]
pub struct Classes(pub BTreeMap<String, Class>);

impl Classes {
    pub fn spelling(&self, name: &str) -> Option<String> {
        match element(name) {
            Some(element) => Some(self.spelling(element)? + "[]"),
            None if is_primitive(name) => Some(name.to_owned()),
            None => self.0.get(name)?.spelling.clone(),
        }
    }

    pub fn is_subtype(&self, name: &str, of: &str) -> bool {
        match element(name).zip(element(of)) {
            _ if name == of => true,
            Some((inner, outer)) => self.is_subtype(inner, outer),
            None if of == OBJECT => !is_primitive(name),
            None => self.0.get(name).is_some_and(|it| it.supertypes.iter().any(|it| it == of)),
        }
    }
}

pub fn is_primitive(name: &str) -> bool {
    PRIMITIVES.iter().any(|it| it.0 == name)
}

/// That of an array.
pub fn element(name: &str) -> Option<&str> {
    let rest = name.strip_prefix('[')?;
    let primitive = PRIMITIVES.iter().find(|it| it.1 == rest).map(|it| it.0);
    primitive.or(rest.strip_prefix('L').and_then(|it| it.strip_suffix(';'))).or(Some(rest))
}

/// The class that an array of any depth holds, or else the class itself.
pub fn innermost(name: &str) -> &str {
    element(name).map_or(name, innermost)
}

/// Whether an assertion compares it with a literal.
pub fn is_plain(name: &str) -> bool {
    let is_box = |simple| PRIMITIVES.iter().any(|it| it.2 == simple);
    is_primitive(name)
        || name == STRING
        || name == "[B"
        || name.strip_prefix("java.lang.").is_some_and(is_box)
}
