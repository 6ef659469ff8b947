//! A real Slurm with two nodes, each in a process namespace, so that all of it can die at once.

use std::collections::HashMap;
use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::harness::{comes_true, fixture, stderr};
use crate::unattended::Background;

pub struct Cluster {
    daemons: HashMap<&'static str, Background>,
    folder: TempDir,
}

impl Cluster {
    pub fn start() -> Self {
        for program in ["munged", "slurmctld", "slurmd", "sbatch"] {
            assert!(
                which::which(program).is_ok(),
                "no `{program}`: run `make check-slurm`, as root"
            );
        }
        let mut cluster = Self { daemons: HashMap::new(), folder: TempDir::new().unwrap() };
        let folder = cluster.folder().to_str().unwrap().to_owned();
        let host = fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
        let mut settings = fs::read_to_string(fixture("slurm.conf")).unwrap();
        settings = settings
            .replace("@FOLDER@", &folder)
            .replace("@HOST@", host.trim().split('.').next().unwrap());
        for (n, free) in
            [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).into_iter().enumerate()
        {
            settings = settings
                .replace(&format!("@PORT{n}@"), &free.local_addr().unwrap().port().to_string());
        }
        fs::write(cluster.settings(), settings).unwrap();
        fs::write(cluster.folder().join("key"), Vec::from_iter((0..128).map(|_| fastrand::u8(..))))
            .unwrap();
        fs::set_permissions(cluster.folder().join("key"), PermissionsExt::from_mode(0o600))
            .unwrap();

        let files = [
            ("socket", "munge.socket"),
            ("key-file", "key"),
            ("pid-file", "munge.pid"),
            ("seed-file", "seed"),
        ];
        let files = files.map(|(option, file)| format!("--{option}={folder}/{file}"));
        cluster.launch(
            "munge",
            &[&["munged", "-F", "--force"], &files.each_ref().map(String::as_str)[..]].concat(),
        );
        assert!(comes_true(|| cluster.folder().join("munge.socket").exists()));
        cluster.launch("controller", &["slurmctld", "-D"]);
        for node in ["n1", "n2"] {
            cluster.launch(node, &["slurmd", "-D", "-N", node]);
        }
        let idle = || cluster.command("sinfo").args(["-h", "-o", "%D %T"]).output().unwrap().stdout;
        assert!(comes_true(|| idle() == b"2 idle\n"), "the nodes do not come up; this needs root");
        cluster
    }

    fn launch(&mut self, name: &'static str, daemon: &[&str]) {
        let mut unshare = self.command("unshare");
        unshare.args(["--pid", "--fork", "--kill-child", "--mount-proc"]);
        // The first process of a namespace has to reap orphans.
        unshare.args(["sh", "-c", r#""$@" & wait"#, "sh"]).args(daemon);
        self.daemons.insert(name, Background::start(&mut unshare));
    }

    pub fn kill(&mut self, node: &str) {
        self.daemons.remove(node).unwrap();
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn settings(&self) -> PathBuf {
        self.folder().join("slurm.conf")
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("SLURM_CONF", self.settings());
        command
    }

    pub fn ask(&self, program: &str, args: &[&str]) -> String {
        let output = self.command(program).args(args).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        String::from_utf8(output.stdout).unwrap()
    }
}
