//! The columns that runbook can fill, and the headings by which it knows them.

/// What a column says of its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Name,
    TimeLimit,
    DefaultTime,
    Nodes,
    MaxNodes,
    UserNodes,
    Cores,
    Threads,
    TotalCores,
    MaxCores,
    UserCores,
    Memory,
    MaxMemory,
    MemoryPerCore,
    MemoryPerThread,
    Gpus,
    GpuType,
    TotalGpus,
    MaxGpus,
    UserGpus,
    Features,
    Partitions,
    Priority,
    RunningJobs,
    SubmittedJobs,
    Versions,
    DefaultVersion,
    Description,
    HomePage,
    LoadFirst,
    Clusters,
    Guides,
}

/// Each field's name in a directive, and its heading in a new table.
const FIELDS: [(Field, &str, &str); 32] = [
    (Field::Name, "name", "Name"),
    (Field::TimeLimit, "time-limit", "Time limit"),
    (Field::DefaultTime, "default-time", "Default time"),
    (Field::Nodes, "nodes", "Nodes"),
    (Field::MaxNodes, "max-nodes", "Max nodes per job"),
    (Field::UserNodes, "user-nodes", "Max nodes per user"),
    (Field::Cores, "cores", "Cores per node"),
    (Field::Threads, "threads", "Threads per node"),
    (Field::TotalCores, "total-cores", "Total cores"),
    (Field::MaxCores, "max-cores", "Max CPUs per job"),
    (Field::UserCores, "user-cores", "Max CPUs per user"),
    (Field::Memory, "memory", "Memory per node"),
    (Field::MaxMemory, "max-memory", "Max memory per node"),
    (Field::MemoryPerCore, "memory-per-core", "Memory per core"),
    (Field::MemoryPerThread, "memory-per-thread", "Memory per thread"),
    (Field::Gpus, "gpus", "GPUs per node"),
    (Field::GpuType, "gpu-type", "GPU type"),
    (Field::TotalGpus, "total-gpus", "Total GPUs"),
    (Field::MaxGpus, "max-gpus", "Max GPUs per job"),
    (Field::UserGpus, "user-gpus", "Max GPUs per user"),
    (Field::Features, "features", "Features"),
    (Field::Partitions, "partitions", "Partitions"),
    (Field::Priority, "priority", "Priority"),
    (Field::RunningJobs, "running-jobs", "Max running jobs per user"),
    (Field::SubmittedJobs, "submitted-jobs", "Max submitted jobs per user"),
    (Field::Versions, "versions", "Versions"),
    (Field::DefaultVersion, "default", "Default"),
    (Field::Description, "description", "Description"),
    (Field::HomePage, "home-page", "Home page"),
    (Field::LoadFirst, "load-first", "Load first"),
    (Field::Clusters, "clusters", "Clusters"),
    (Field::Guides, "guides", "Guides"),
];

/// A heading in lower case, with a space around each word.
pub fn spaced(heading: &str) -> String {
    let words = heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty() && *word != "nbsp");
    format!(" {} ", Vec::from_iter(words).join(" ").to_lowercase())
}

impl Field {
    pub fn names() -> impl Iterator<Item = &'static str> {
        FIELDS.iter().map(|(_, name, _)| *name)
    }

    pub fn named(name: &str) -> Option<Self> {
        FIELDS.iter().find(|(_, known, _)| name.eq_ignore_ascii_case(known)).map(|(field, ..)| *field)
    }

    pub fn name(self) -> &'static str {
        FIELDS.iter().find(|(field, ..)| *field == self).map_or("", |(_, name, _)| name)
    }

    pub fn heading(self) -> &'static str {
        FIELDS.iter().find(|(field, ..)| *field == self).map_or("", |(.., heading)| heading)
    }

    /// What a column with this heading holds in a list of software.
    pub fn of_software(heading: &str) -> Option<Self> {
        Some(match spaced(heading).trim().trim_start_matches("available ") {
            "versions" | "version" | "version s" | "installed versions" => Self::Versions,
            "default" | "default version" => Self::DefaultVersion,
            "description" => Self::Description,
            "home page" | "homepage" | "website" | "web site" | "url" => Self::HomePage,
            "load first" | "prerequisites" | "requires" => Self::LoadFirst,
            "clusters" | "cluster" | "on" | "systems" => Self::Clusters,
            "guides" => Self::Guides,
            _ => return None,
        })
    }

    /// What a column with this heading may hold, the likeliest first. "Nodes" may be those of the partition, or the most
    /// that one job gets. Only the cells can tell.
    pub fn readings(heading: &str) -> &'static [Self] {
        let heading = spaced(heading).replace(" per ", " ").replace(" cpu cores ", " cores ");
        let has = |words: &str| words.split(',').any(|word| heading.contains(&format!(" {word} ")));
        let is = |words: &str| words.split(',').any(|word| heading.trim() == word);
        let (is_limit, of_user) = (has("max,maximum,limit,limits,job,maxnodes"), has("user"));
        let is_time = has("walltime,wallclock,wall,timelimit,maxtime,maxwall,duration")
            || has("time,runtime,length") && (has("limit,max,maximum,default") || is("time,runtime"));
        match () {
            () if has("default") && is_time && !is_limit => &[Self::DefaultTime],
            () if has(
                "default,min,minimum,billing,cost,charge,disk,storage,sockets,socket,slices,speed,group,account",
            ) || has("project,guaranteed,recommended") =>
            {
                &[]
            }
            () if is_time => &[Self::TimeLimit],
            () if is("gpu type,gpu types,gpu model,accelerator type") => &[Self::GpuType],
            () if is("count type") => &[Self::Nodes],
            () if has("type,types,model") => &[],
            () if is("features,feature,constraint,constraints,node features,slurm features") => &[Self::Features],
            () if has("partition,partitions,queue,queues")
                && heading.split_whitespace().all(is_in_name_of_partitions) =>
            {
                &[Self::Partitions]
            }
            () if is("priority") => &[Self::Priority],
            () if has("jobs") && has("running") => &[Self::RunningJobs],
            () if has("jobs") && has("submitted,submit") => &[Self::SubmittedJobs],
            () if has("running,queued") => &[],
            () if has("jobs") && is_limit => &[Self::RunningJobs, Self::SubmittedJobs],
            () if has("memory,ram,mem") => match () {
                () if of_user || has("gpu,vram,bandwidth,total,hbm,task") => &[],
                () if has("thread") => &[Self::MemoryPerThread],
                () if has("core") => &[Self::MemoryPerCore, Self::MemoryPerThread],
                () if has("cpu") && !heading.starts_with(" cpu ") => &[Self::MemoryPerCore, Self::MemoryPerThread],
                () if is_limit => &[Self::MaxMemory],
                () => &[Self::Memory],
            },
            () if has("cores,cpus,core count,processors") => match () {
                () if has("gpu,cuda,tensor,cpu") => &[],
                () if of_user => &[Self::UserCores],
                () if is_limit && has("node") => &[Self::Cores, Self::Threads],
                () if is_limit => &[Self::MaxCores, Self::Cores, Self::Threads],
                () if has("node") => &[Self::Cores, Self::Threads],
                () if has("total") => &[Self::TotalCores, Self::Cores, Self::Threads],
                () => &[Self::Cores, Self::Threads, Self::TotalCores],
            },
            () if is("threads node") => &[Self::Threads],
            () if has("gpus,gpu count,gpu devices,accelerators") || is("gpu,gpu node") => match () {
                () if of_user => &[Self::UserGpus],
                () if has("node") => &[Self::Gpus],
                () if is_limit => &[Self::MaxGpus, Self::Gpus],
                () if has("total") => &[Self::TotalGpus, Self::Gpus],
                () => &[Self::Gpus, Self::TotalGpus],
            },
            () if has("nodes,node count,count,quantity,maxnodes,node limit") && !has("names,name,list") => match () {
                () if of_user => &[Self::UserNodes],
                () if is_limit => &[Self::MaxNodes],
                () => &[Self::Nodes, Self::MaxNodes],
            },
            () if has("resources,resource,hardware") && of_user => &[Self::UserNodes, Self::UserCores, Self::UserGpus],
            () if has("resources,resource") && is_limit => &[Self::MaxNodes, Self::MaxCores, Self::MaxGpus],
            () => &[],
        }
    }
}

fn is_in_name_of_partitions(word: &str) -> bool {
    crate::names::is_in("partition partitions queue queues s slurm pbs name valid allowed execution submission", word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_heading_of_each_field_is_known_as_that_field() {
        for (field, _, heading) in &FIELDS[1..] {
            assert_eq!(
                Field::readings(heading).first().copied().or(Field::of_software(heading)),
                Some(*field),
                "{heading}"
            );
        }
    }

    #[test]
    fn headings_about_other_things_are_the_authors() {
        for heading in ["GPU memory", "Min nodes", "Local disk", "Node types", "Hardware partition", "CPU", "Use", ""] {
            assert_eq!(Field::readings(heading), [], "{heading}");
        }
    }
}
