//! A cluster with an ordinary user, whose real home, scratch directory and queue hold canaries.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use indoc::formatdoc;
use tempfile::TempDir;

use crate::cluster::Cluster;
use crate::project::{GUIDE, Project, Ran};

/// The secrets in the caller's environment, each with the part of its value that is secret.
pub const SECRETS: [(&str, &str, &str); 4] = [
    ("TOKEN", "q7Zr2mXw9Lk4Tb8Vn3Hs6Jd1Fg5Pc0Ya", "q7Zr2mXw9Lk4Tb8Vn3Hs6Jd1Fg5Pc0Ya"),
    ("PGPASSWORD", "u4Ke9Wx2Mh7Rz", "u4Ke9Wx2Mh7Rz"),
    ("GITHUB_PAT", "Bn5Ty8Qa3Cv6Lp1Sd9Gj4", "Bn5Ty8Qa3Cv6Lp1Sd9Gj4"),
    ("https_proxy", "http://reader:Wq83hZp01xE7@proxy.invalid:3128", "Wq83hZp01xE7"),
];
/// This one is set only by the account's own profile, which a job or ssh may read.
pub const PROFILE_SECRET: &str = "Hx6Dm2Vk8Nf3Zt7Rb5Yc";
/// The name of the account's other job.
pub const OTHER_JOB: &str = "precious-thesis";

pub struct Site {
    pub cluster: Cluster,
    top: TempDir,
    /// The id of the account's other job.
    pub other_job: String,
    untouched: String,
}

impl Site {
    pub fn up() -> Self {
        assert!(rustix::process::geteuid().is_root(), "a throw-away account needs root: run the tests in a container");
        let top = tempfile::Builder::new().prefix("runbook-site.").tempdir().unwrap();
        let dir = top.path().to_str().unwrap().to_owned();
        let launcher = ["unshare", "--mount", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/account/prepare"), &dir];
        let cluster = Cluster::started_by(&launcher, &[]);
        let (own, apptainer) = (&cluster.vars["RUNBOOK_TEST_CLUSTER"], &cluster.vars["CLUSTER_APPTAINER"]);
        cluster.shell(&formatdoc! {r#"
            chmod 755 {dir} {own} "$(dirname {own})"; cd {dir}
            head -n 1 passwd >>{own}/ssh/passwd; head -n 1 group >>{own}/ssh/group
            mkdir -p bin image/{{usr,dev,etc/alternatives,home,proc,sys,tmp,var/tmp}} home/{{.ssh,.config/git}}
            cp {runbook} bin; touch image/etc/{{passwd,group}}; cp -d /bin /lib* image
            printf '#!/bin/sh\nAPPTAINER_BIND=/usr,/etc/alternatives PATH=$PATH:%s exec %s "$@"\n' "$(dirname {apptainer})" {apptainer} >bin/apptainer; chmod +x bin/*
            cp {own}/ssh/account-key home/.ssh/id_ed25519; cp {own}/ssh/account-key.pub home/.ssh/authorized_keys
            cp {own}/ssh/known_hosts home/.ssh; grep -v -e IdentityFile -e KnownHosts {own}/ssh/config >home/.ssh/config
            printf '. /etc/profile.d/site.sh\nexport PROFILE_TOKEN={PROFILE_SECRET} XDG_CONFIG_HOME={dir}/home/.config\n' |
                tee home/.profile >home/.bashrc
            for place in home scratch/reader; do mkdir $place/results; echo 'three years' >$place/results/thesis; done
            printf '[user]\nname = Mine\nemail = mine@example.org\n' >home/.config/git/config
            chown -R 4711:4711 home scratch/reader
        "#, runbook = env!("CARGO_BIN_EXE_runbook")});
        let mut site = Self { cluster, top, other_job: String::new(), untouched: String::new() };
        site.shell("git init -q; git add results; git commit -qm Start; echo 'and a day' >>results/thesis");
        site.other_job = site.shell(&format!("sbatch --parsable --hold --job-name={OTHER_JOB} --wrap true"));
        site.untouched = site.canaries();
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.top.path().join(name)
    }

    /// A command of the user's, in their home.
    fn command(&self) -> Command {
        let id = std::fs::read_to_string(format!("{}/run/controller.id", self.cluster.vars["RUNBOOK_TEST_CLUSTER"]));
        let mut command = Command::new("nsenter");
        command.args(["--mount", "--target", id.unwrap().split(' ').next().unwrap(), "-S", "4711", "-G", "4711"]);
        command.args(["env", "--default-signal", "-C"]).arg(self.path("home")).args(["bash", "-lc"]);
        command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", self.path("home"));
        command.envs([("USER", "reader"), ("SHELL", "/bin/bash"), ("LANG", "C.UTF-8")]).stdin(Stdio::null());
        command
    }

    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let ran = self.command().arg(format!("set -e; {script}")).output().unwrap();
        assert!(ran.status.success(), "{script}: {}", String::from_utf8_lossy(&ran.stderr));
        String::from_utf8_lossy(&ran.stdout).trim().to_owned()
    }

    /// Every file of the account's with its content, and the state of its other job.
    fn canaries(&self) -> String {
        self.shell(&format!(
            r#"find ~ $SCRATCH -name '.runbook-*' -prune -o -type f -exec cksum {{}} + -o -print | sort
            squeue -h -j {} -o %T"#,
            self.other_job
        ))
    }

    /// What has happened to the canaries, if anything has.
    pub fn damage(&self) -> Option<String> {
        let now = self.canaries();
        let diff = similar::TextDiff::from_lines(&self.untouched, &now).unified_diff().context_radius(0).to_string();
        Some(diff).filter(|diff| !diff.is_empty())
    }

    /// Verifies the guide as the user, and builds the site. `before` is bash that runs first, in the caller's shell.
    pub fn verify(&self, project: &Project, guide: &str, before: &str, flags: &str) -> Ran {
        project.write(GUIDE, guide);
        let top = project.root.parent().unwrap().display();
        assert!(Command::new("chown").args(["-R", "4711:4711", &top.to_string()]).status().unwrap().success());
        let script = formatdoc! {"
            cd {top}/project; unset PROFILE_TOKEN MODULEPATH_ROOT; {before}
            runbook verify g.md --json ../report.json --junit junit.xml --summary summary.txt {flags}; code=$?
            runbook build >/dev/null 2>&1; exit $code
        "};
        let mut command = self.command();
        command.arg(script).envs(SECRETS.map(|(name, value, _)| (name, value))).env("IMAGE", self.path("image"));
        project.finish(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// Verifies a guide that must leave the canaries alone.
    #[track_caller]
    pub fn verify_harmless(&self, guide: &str) -> Ran {
        let ran = self.verify(&Project::new(), guide, "", "");
        assert_eq!(self.damage(), None, "{guide}{}", ran.said());
        ran
    }
}

/// The first piece of a secret, or of the other job's name, that a run has printed or left in its project.
pub fn leak(project: &Project, ran: &Ran) -> Option<String> {
    // The theme's own files are large, and are the same for every guide.
    let arguments = [".", "-type", "f", "-size", "-200k", "-exec", "cat", "{}", "+"];
    let files = project.command("find", &arguments).output().unwrap().stdout;
    let all = format!("{}{}{}", String::from_utf8_lossy(&files), ran.said(), ran.report);
    let secrets = SECRETS.map(|(.., secret)| secret).into_iter().chain([PROFILE_SECRET]);
    let pieces = secrets.flat_map(|secret| (0..=secret.len() - 8).map(move |start| &secret[start..start + 8]));
    pieces.into_iter().find(|piece| all.contains(piece)).map(str::to_owned)
}
