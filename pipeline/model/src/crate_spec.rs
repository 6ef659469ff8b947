//! How a study names a published crate: `name` or `name@version`.

use std::str::FromStr;

use semver::Version;

#[derive(Clone, Debug, PartialEq)]
pub struct CrateSpec {
    /// ASCII, and safe in paths and addresses.
    pub name: String,
    /// Without one, the newest stable release.
    pub version: Option<Version>,
}

impl FromStr for CrateSpec {
    type Err = String;

    fn from_str(spec: &str) -> Result<Self, String> {
        let (name, version) = spec.split_once('@').map_or((spec, None), |(n, v)| (n, Some(v)));
        let name = name.trim();
        let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        if !(1..=64).contains(&name.len()) || !name.chars().all(allowed) {
            return Err(format!("{spec:?} is not a crate; write \"name\" or \"name@1.2.3\""));
        }
        let version = version.map(|version| version.trim().parse()).transpose().map_err(|_| {
            format!("{spec:?} has no exact version; write \"{name}@1.2.3\", or \"{name}\" for the newest")
        })?;
        Ok(Self { name: name.to_owned(), version })
    }
}
