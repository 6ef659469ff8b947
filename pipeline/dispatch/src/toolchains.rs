//! Each ecosystem's toolchain, looked for only when a subject needs it, and its instrument.

use std::collections::BTreeMap;
use std::io;
use std::sync::OnceLock;

use adequacy_engine::{Folders, Job, Stop};
use adequacy_model::{Ecosystem, Measurement, Settings};
use adequacy_sandbox::{Image, Plan};
use serde::{Deserialize, Serialize};

use crate::Error;

/// The argument on which the program must call [`describe`].
pub const SUBCOMMAND: &str = "toolchains";

/// The part of a measurement's provenance that the machine decides.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Instrument {
    pub revision: u32,
    pub tools: BTreeMap<String, String>,
}

#[derive(Default)]
pub(crate) struct Toolchains {
    cargo: OnceLock<adequacy_cargo::Toolchain>,
    maven: OnceLock<adequacy_maven::Toolchain>,
    image: Option<(String, Installed)>,
}

/// What this program finds when it runs in an image.
#[derive(Serialize, Deserialize)]
struct Installed {
    cargo: Result<adequacy_cargo::Toolchain, String>,
    maven: Result<adequacy_maven::Toolchain, String>,
}

/// Tells the controller outside what is installed here.
pub fn describe() -> io::Result<()> {
    let cargo = adequacy_cargo::Toolchain::find().map_err(|error| error.to_string());
    let maven = adequacy_maven::Toolchain::find().map_err(|error| error.to_string());
    Ok(serde_json::to_writer(io::stdout(), &Installed { cargo, maven })?)
}

impl Instrument {
    /// The generator is one of the tools of a generated suite alone.
    pub(crate) fn under(mut self, settings: &Settings) -> Self {
        if settings.generator.is_some() {
            self.tools.insert("generator".into(), adequacy_generate::REVISION.to_string());
        }
        self
    }
}

impl Toolchains {
    pub fn in_image(image: &Image) -> Result<Self, Error> {
        let output = image.command(&Plan::default())?.arg(SUBCOMMAND).output()?;
        let complaint = |_| Error::ImageToolchain(String::from_utf8_lossy(&output.stderr).into());
        let installed = serde_json::from_slice(&output.stdout).map_err(complaint)?;
        Ok(Self { image: Some((image.digest.clone(), installed)), ..Self::default() })
    }

    pub fn instrument(&self, ecosystem: Ecosystem) -> Result<Instrument, Error> {
        let (revision, mut tools) = match ecosystem {
            Ecosystem::Cargo => (adequacy_cargo::REVISION, self.cargo()?.versions.clone()),
            Ecosystem::Maven => (adequacy_maven::REVISION, self.maven()?.versions.clone()),
        };
        tools.extend(self.image.iter().map(|(digest, _)| ("image".to_owned(), digest.clone())));
        Ok(Instrument { revision, tools })
    }

    pub fn measure(
        &self,
        job: &Job,
        folders: Folders,
        measurement: &mut Measurement,
    ) -> Result<Result<(), Stop>, Error> {
        Ok(match measurement.ecosystem {
            Ecosystem::Cargo => adequacy_cargo::measure(job, self.cargo()?, folders, measurement),
            Ecosystem::Maven => adequacy_maven::measure(job, self.maven()?, folders, measurement),
        })
    }

    fn cargo(&self) -> Result<&adequacy_cargo::Toolchain, Error> {
        let in_image = self.image.as_ref().map(|(_, installed)| &installed.cargo);
        found(in_image, &self.cargo, adequacy_cargo::Toolchain::find)
    }

    fn maven(&self) -> Result<&adequacy_maven::Toolchain, Error> {
        let in_image = self.image.as_ref().map(|(_, installed)| &installed.maven);
        found(in_image, &self.maven, adequacy_maven::Toolchain::find)
    }
}

fn found<'a, T, E: Into<Error>>(
    in_image: Option<&'a Result<T, String>>,
    kept: &'a OnceLock<T>,
    find: fn() -> Result<T, E>,
) -> Result<&'a T, Error> {
    match (in_image, kept.get()) {
        (Some(found), _) => found.as_ref().map_err(|why| Error::ImageToolchain(why.clone())),
        (None, Some(toolchain)) => Ok(toolchain),
        (None, None) => find().map(|toolchain| kept.get_or_init(|| toolchain)).map_err(Into::into),
    }
}
