//! Plays one night after another on two clusters, each on its own day.
//! `ruby` is a private Slurm with Lmod, and `owens` is reached by ssh.

use std::fs;

use indoc::formatdoc;
use regex::Regex;

use crate::cluster::Cluster;
use crate::forge::Forge;
use crate::nightly::{push_to_origin, sh};
use crate::project::Project;

pub struct Nights {
    pub project: Project,
    pub forge: Forge,
    /// The day of March 2026 on which the last night was played.
    pub day: u32,
    /// Those that the nightly is run for.
    pub clusters: &'static [&'static str],
}

impl Nights {
    pub fn new(cluster: &Cluster, guides: &[(&str, String)]) -> Self {
        let mut project = Project::new();
        let forge = Forge::github(&mut project);
        let (outside, vars) = (project.outside.display(), &cluster.vars);
        let (profile, ssh) = (&vars["RUNBOOK_TEST_CLUSTER"], &vars["CLUSTER_SSH_CONFIG"]);
        let settings = formatdoc! {r#"
            base_url = "https://docs.example.org/"
            [nightly]
            notify = '{{ echo "$RUNBOOK_EVENT, to [$RUNBOOK_OWNERS]: $RUNBOOK_SUBJECT"; cat; }} >>$OUTSIDE/mail'
            [cluster.ruby]
            env = ["OUTSIDE"]
            setup = "source {profile}/profile; MODULEPATH={outside}/ruby"
            [cluster.owens]
            ssh = "-F {ssh} gateway"
            setup = "source {profile}/profile; MODULEPATH={outside}/owens"
        "#};
        project.write("runbook.toml", settings);
        project.write("CODEOWNERS", "* @gpu\n/runbooks/viz.md @apps\n");
        guides.iter().for_each(|(name, text)| project.write(&format!("runbooks/{name}.md"), text));
        push_to_origin(&project);
        let nights = Self { project, forge, day: 0, clusters: &["ruby", "owens"] };
        nights.by_day(
            "for c in ruby owens; do mkdir -p $OUTSIDE/$c/cuda; echo '#%Module' | tee $OUTSIDE/$c/cuda/12.{1,4}; done",
        );
        nights
    }

    #[track_caller]
    pub fn by_day(&self, script: &str) {
        let (code, said) = sh(&self.project, script);
        assert_eq!(code, 0, "{said}");
    }

    /// Plays the next night. `page` is the tiles and the groups of the status page.
    #[track_caller]
    pub fn night(&mut self, code: i32, mail: &str, page: &[&str]) {
        self.day += 1;
        self.again_at("02:00", code, mail, page);
    }

    #[track_caller]
    pub fn again_at(&mut self, time: &str, code: i32, mail: &str, page: &[&str]) {
        self.project.set_clock(&format!("2026-03-{:02}T{time}Z", self.day));
        let file = self.project.outside.join("mail");
        fs::write(&file, "").unwrap();
        let ran = self.project.run(&[&["nightly", "--clone", "--pages-branch", "pages"], self.clusters].concat());
        let sent = fs::read_to_string(file).unwrap();
        let link = "\nStatus: https://docs.example.org/status/\n";
        assert_eq!(sent.matches(link).count(), sent.matches(", to [").count());
        let sent = sent.replace(link, "").replace("\n\n", "\n");
        assert_eq!(self.steady(&sent), mail, "night {}: {}", self.day, ran.said());
        assert_eq!(self.status_page(), page, "night {}", self.day);
        ran.exits(code);
    }

    /// The first line of all that has happened on GitHub since this was last asked.
    pub fn issues(&self) -> Vec<String> {
        self.forge.events().iter().map(|event| self.steady(event.lines().next().unwrap())).collect()
    }

    pub fn published(&self, path: &str) -> String {
        sh(&self.project, &format!("git -C ../origin show pages:{path}")).1
    }

    fn status_page(&self) -> Vec<String> {
        let html = self.published("status/index.html");
        let texts = |pattern: &str| {
            let tags = Regex::new("<[^>]*>").unwrap();
            let found = Regex::new(pattern).unwrap();
            found.captures_iter(&html).map(|found| self.steady(&tags.replace_all(&found[1], ""))).collect::<Vec<_>>()
        };
        let tiles = texts(r#"data-count="[1-9]\d*">(.*?)</a>"#).join(", ");
        [vec![tiles], texts(r#"(<section .*?</h2>|<details class="status-group".*?</summary>)"#)].concat()
    }

    /// Without what differs from one run of a test to the next.
    pub fn steady(&self, text: &str) -> String {
        // Slurm gives one reason as it takes a job, and the other once it has tried to start it.
        let reason = ("PartitionTimeLimit", "PartitionConfig");
        let changing = [(r"2026-03-0?(\d+)", "March $1"), (r"job \d+", "job N"), (r"port \d+", "port N"), reason];
        changing
            .iter()
            .fold(text.replace(self.project.outside.to_str().unwrap(), "/outside"), |text, (pattern, word)| {
                Regex::new(pattern).unwrap().replace_all(&text, *word).into_owned()
            })
    }
}
