//! A random guide. All of its work is done in *acts*, calls of a script that leaves a trace.

use fastrand::Rng;

use crate::project::block;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Typed,
    Pipe,
    Script,
    /// A `submit` step whose act is not its last command.
    BatchScript,
    Array,
    Wrap,
    /// The guide goes on while the job runs.
    NoWait,
    /// A script step submits the job, and hides its id.
    SilentScript,
    /// A program that the guide did not write submits the job, and prints nothing.
    SilentProgram,
    Srun,
    /// Starts a process that would never end.
    Daemon,
    Open(Shell),
    Exit,
    Cleanup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Bash,
    Srun,
    Ssh,
}

const PLAIN: [Form; 4] = [Form::Typed, Form::Typed, Form::Pipe, Form::Script];
const BATCH: [Form; 6] =
    [Form::BatchScript, Form::Array, Form::Wrap, Form::NoWait, Form::SilentScript, Form::SilentProgram];

pub struct Act {
    pub name: String,
    seconds: f64,
    /// `ok`, `error` or `crash`.
    pub ending: &'static str,
}

pub struct Step {
    pub form: Form,
    /// The nested shell in which its acts are typed, run or submitted.
    pub shell: Option<Shell>,
    pub acts: Vec<Act>,
}

pub struct Part {
    /// The names of its acts start with this.
    pub name: String,
    pub steps: Vec<Step>,
}

pub struct Guide {
    pub path: String,
    pub parts: Vec<Part>,
}

impl Form {
    pub fn is_batch(self) -> bool {
        BATCH.contains(&self)
    }
}

impl Guide {
    /// Its first part has a batch job or an `ssh` if the fault needs one.
    pub fn draw(random: &mut Rng, number: usize, needs_job: bool, needs_ssh: bool) -> Self {
        let mut needed = Vec::from_iter(needs_ssh.then_some(Form::Open(Shell::Ssh)));
        needed.extend(needs_job.then(|| random.choice(BATCH).unwrap()));
        let count = random.choice([1, 1, 1, 1, 2, 3]).unwrap();
        let part = |part| Part::draw(random, format!("g{number}p{part}s"), std::mem::take(&mut needed), count == 1);
        Self { path: format!("runbooks/g{number}.md"), parts: (0..count).map(part).collect() }
    }

    /// `directory` holds the programs `act` and `submit`. An outdated page shows wrong output for its typed commands.
    pub fn page(&self, directory: &str, ssh_config: &str, is_outdated: bool) -> String {
        let text = |part: &Part| -> String {
            part.steps.iter().map(|step| step.text(&part.name, directory, ssh_config, is_outdated)).collect()
        };
        let parts = Vec::from_iter(self.parts.iter().map(text)).join("<!-- runbook: reset -->\n\n");
        format!("# Faults\n\n<!-- runbook: defaults timeout=90s queue=90s -->\n\n{parts}")
    }
}

impl Part {
    /// At most one act ends badly.
    fn draw(random: &mut Rng, name: String, mut sections: Vec<Form>, is_long: bool) -> Self {
        let mut part = Self { name, steps: Vec::new() };
        part.add(random, Form::Typed, None);
        sections.extend((sections.len()..random.usize(1..=1 + usize::from(is_long))).map(|_| section(random)));
        random.shuffle(&mut sections);
        for form in sections {
            let shell = if let Form::Open(shell) = form { Some(shell) } else { None };
            part.add(random, form, shell);
            if shell.is_some() {
                for _ in 0..random.usize(1..=2) {
                    let forms = if random.u8(..3) == 0 { &BATCH[..] } else { &PLAIN };
                    let form = *random.choice(forms).unwrap();
                    part.add(random, form, shell);
                }
                part.add(random, Form::Exit, None);
            }
        }
        part.add(random, Form::Cleanup, None);
        if random.u8(..4) == 0 {
            let last = part.steps.len() - 1;
            let acts: Vec<&mut Act> = part.steps[1..last].iter_mut().flat_map(|step| &mut step.acts).collect();
            random.choice(acts).unwrap().ending = random.choice(["error", "error", "crash"]).unwrap();
        }
        part
    }

    fn add(&mut self, random: &mut Rng, form: Form, shell: Option<Shell>) {
        let count = match form {
            Form::Array => 2,
            Form::Typed => random.usize(1..=2),
            _ => 1,
        };
        let longest = if form.is_batch() { 1200 } else { 400 };
        let act = |letter| {
            let seconds = f64::from(random.u32(..longest)) / 1000.0;
            Act { name: format!("{}{}{letter}", self.name, self.steps.len()), seconds, ending: "ok" }
        };
        let acts = ['a', 'b'].into_iter().take(count).map(act).collect();
        self.steps.push(Step { form, shell, acts });
    }

    pub fn bad_step(&self) -> Option<usize> {
        self.steps.iter().position(|step| step.acts.iter().any(|act| act.ending != "ok"))
    }

    /// The most jobs that it may have in the queue at once.
    pub fn most_jobs(&self) -> usize {
        let own = |step: &Step| match step.form {
            Form::Array => 2,
            form => usize::from(form == Form::Srun || form.is_batch() && form != Form::NoWait),
        };
        let at_once = self.steps.iter().map(|step| own(step) + usize::from(step.shell == Some(Shell::Srun))).max();
        at_once.unwrap() + self.steps.iter().filter(|step| step.form == Form::NoWait).count()
    }
}

fn section(random: &mut Rng) -> Form {
    match random.u8(..10) {
        0..2 => random.choice(PLAIN).unwrap(),
        2..5 => random.choice(BATCH).unwrap(),
        5 => Form::Srun,
        6 => Form::Daemon,
        _ => Form::Open(random.choice([Shell::Bash, Shell::Srun, Shell::Srun, Shell::Ssh]).unwrap()),
    }
}

impl Step {
    fn text(&self, part: &str, directory: &str, ssh_config: &str, is_outdated: bool) -> String {
        let call = |act: &Act| format!("{directory}/act {} {} {}", act.name, act.seconds, act.ending);
        let act = call(&self.acts[0]);
        let commands = |options: &str, body: String| block(&format!("run quiet {options}"), "bash", &body);
        let script = |directive: &str, body: String| {
            block(&format!("{directive} quiet"), "bash", &format!("#!/bin/bash\n{body}"))
        };
        match self.form {
            Form::Typed => {
                let output = |act: &Act| if is_outdated { "old".to_owned() } else { format!("done {}", act.name) };
                let lines: Vec<String> =
                    self.acts.iter().map(|act| format!("$ {}\n{}", call(act), output(act))).collect();
                let id = if self.acts[0].name == format!("{part}0a") { format!("id={part}") } else { String::new() };
                block(&format!("run {id}"), "console", &lines.join("\n"))
            }
            Form::Pipe => commands("", format!("{act} | cat")),
            Form::Script => script("run", format!("{act}\necho after")),
            Form::BatchScript => script("submit", format!("#SBATCH --time=2\n{act}\necho after")),
            Form::Array => {
                let tasks =
                    format!("if ((SLURM_ARRAY_TASK_ID == 1)); then\n  {act}\nelse\n  {}\nfi", call(&self.acts[1]));
                script("submit", format!("#SBATCH --array=1-2\n{tasks}"))
            }
            Form::Wrap => commands("", format!("sbatch --wrap '{act}'")),
            Form::NoWait => commands("nowait", format!("sbatch --wrap '{act}'")),
            Form::SilentScript => script("run", format!("sbatch --wrap '{act}' >/dev/null")),
            Form::SilentProgram => commands("", format!("{directory}/submit '{act}'")),
            Form::Srun => commands("", format!("srun {act}")),
            Form::Daemon => commands("", format!("setsid --fork sleep 600 >/dev/null 2>&1\n{act}")),
            Form::Open(Shell::Bash) => commands("", format!("env INNER_SHELL=inner bash\n{act}")),
            Form::Open(Shell::Srun) => commands("", format!("srun --pty bash\n{act}")),
            Form::Open(Shell::Ssh) => commands("", format!("ssh -F {ssh_config} node1\n{act}")),
            Form::Exit => commands("", format!("exit\n{act}")),
            Form::Cleanup => commands(&format!("cleanup={part}"), act),
        }
    }
}
