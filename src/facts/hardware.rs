//! The listings of partitions, nodes, GPUs and QOS, from the scheduler's description of its cluster.

use std::collections::{BTreeMap, BTreeSet};

use super::choice::{Choice, Topic};
use super::field::Field;
use super::listing::{Listing, Subject};
use super::value::{Quantity, Unit, Value};
use crate::scheduler::{Amounts, Nodes, Partition, Qos, Resources};

/// The error says what the scheduler does not tell.
pub fn listing_of(resources: &Resources, choice: &Choice) -> Result<Listing, String> {
    let chosen = |nodes: &Nodes| choice.topic.has_names() || choice.takes(labels(&[nodes]).iter());
    let nodes = Vec::from_iter(visible_nodes(resources).into_iter().filter(chosen));
    if resources.nodes.is_empty() && !choice.topic.has_names() {
        return Err("the scheduler does not show its nodes to users".to_owned());
    }
    let partitions = || resources.partitions.iter().filter(|partition| !partition.is_hidden);
    let is_open = |nodes: &&Nodes| {
        nodes.partitions.is_empty()
            || nodes.partitions.iter().any(|name| resources.partition(name).is_some_and(|own| !own.is_restricted))
    };
    let of_kind = |kind: Vec<&Nodes>| Subject { is_restricted: !kind.iter().any(is_open), ..of_nodes(&kind) };
    let (fields, divisions): (&[Field], Vec<Vec<Subject>>) = match choice.topic {
        Topic::Partitions => (
            &[Field::Name, Field::Nodes, Field::Cores, Field::Memory, Field::Gpus, Field::TimeLimit],
            vec![partitions().map(|partition| of_partition(resources, partition, &nodes)).collect()],
        ),
        Topic::Qos => {
            let all = resources.qos.as_ref().ok_or("the cluster has no accounting, or it did not answer")?;
            // Otherwise associations or a submit filter say where a QOS may be used.
            let is_limited = partitions().any(|own| !own.allowed_qos.is_empty());
            let of = |(name, qos): (&String, &Qos)| {
                let allows = |own: &&Partition| own.allowed_qos.is_empty() || own.allowed_qos.contains(name);
                let allowing = Value::Names(partitions().filter(allows).map(|own| own.name.clone()).collect());
                let values =
                    limits(qos).into_iter().chain(is_limited.then_some((Field::Partitions, allowing))).collect();
                Subject { name: name.clone(), values, ..Subject::default() }
            };
            (&QOS_COLUMNS, vec![all.iter().map(of).collect()])
        }
        Topic::Nodes => (
            &[Field::Nodes, Field::Cores, Field::Memory, Field::Gpus, Field::Features, Field::Partitions],
            divided(&nodes, is_same_hardware).map(|kinds| kinds.into_iter().map(of_kind).collect()).into(),
        ),
        Topic::Gpus | Topic::Software => {
            let with_one_type = |nodes: &Nodes| {
                let of_type =
                    |(name, count): (&String, &u64)| Nodes { gpus: [(name.clone(), *count)].into(), ..nodes.clone() };
                Vec::from_iter(nodes.gpus.iter().map(of_type))
            };
            let typed = Vec::from_iter(nodes.iter().flat_map(with_one_type));
            let divisions = [
                divided(&typed, |one, other| one.gpus.keys().eq(other.gpus.keys())),
                divided(&typed, |one, other| one.gpus == other.gpus),
            ];
            (
                &[Field::GpuType, Field::Nodes, Field::Gpus, Field::TotalGpus, Field::Partitions],
                divisions.into_iter().flatten().map(|kinds| kinds.into_iter().map(of_kind).collect()).collect(),
            )
        }
    };
    let heading = |field: &Field| match (field, choice.topic) {
        (Field::Name, Topic::Qos) => (*field, "QOS"),
        (Field::Name, _) => (*field, "Partition"),
        _ => (*field, field.heading()),
    };
    let counted = nodes.iter().filter(|nodes| choice.topic != Topic::Gpus || !nodes.gpus.is_empty());
    let mut total = of_nodes(&Vec::from_iter(counted));
    total.values.retain(|field, _| [Field::Nodes, Field::TotalCores, Field::TotalGpus].contains(field));
    Ok(Listing { divisions, total, columns: fields.iter().map(heading).collect() })
}

const QOS_COLUMNS: [Field; 11] = [
    Field::Name,
    Field::TimeLimit,
    Field::RunningJobs,
    Field::SubmittedJobs,
    Field::MaxNodes,
    Field::MaxCores,
    Field::MaxGpus,
    Field::UserNodes,
    Field::UserCores,
    Field::UserGpus,
    Field::Priority,
];

/// The nodes that a partition shows to users, without the names of hidden partitions.
pub(super) fn visible_nodes(resources: &Resources) -> Vec<Nodes> {
    let visible = |nodes: &Nodes| {
        let mut seen = nodes.clone();
        seen.partitions.retain(|name| resources.partition(name).is_none_or(|partition| !partition.is_hidden));
        (nodes.cpus > 0 && seen.partitions.is_empty() == nodes.partitions.is_empty()).then_some(seen)
    };
    resources.nodes.iter().filter_map(visible).collect()
}

/// Nodes of one make report slightly different memory.
fn is_same_hardware(one: &Nodes, other: &Nodes) -> bool {
    (one.cores, &one.gpus) == (other.cores, &other.gpus) && is_same_size(one.memory_mib, other.memory_mib)
}

fn is_same_size(one: u64, other: u64) -> bool {
    one.abs_diff(other) <= one.max(other) / 50
}

/// The kinds of nodes that are `alike`: as they are, split by features, by partitions, and by both.
fn divided(nodes: &[Nodes], alike: fn(&Nodes, &Nodes) -> bool) -> [Vec<Vec<&Nodes>>; 4] {
    [(false, false), (true, false), (false, true), (true, true)].map(|(by_features, by_partitions)| {
        let mut kinds: Vec<Vec<&Nodes>> = Vec::new();
        for one in nodes {
            let fits = |other: &Nodes| {
                alike(one, other)
                    && (!by_features || one.features == other.features)
                    && (!by_partitions || one.partitions == other.partitions)
            };
            match kinds.iter_mut().find(|kind| fits(kind[0])) {
                Some(kind) => kind.push(one),
                None => kinds.push(vec![one]),
            }
        }
        kinds.sort_by_key(|kind| (kind[0].gpus.clone(), kind[0].memory_mib, kind[0].cores));
        kinds
    })
}

fn labels(nodes: &[&Nodes]) -> BTreeSet<String> {
    let of = |nodes: &&Nodes| {
        Vec::from_iter(nodes.partitions.iter().chain(&nodes.features).chain(nodes.gpus.keys()).cloned())
    };
    nodes.iter().flat_map(of).filter(|label| !label.is_empty()).collect()
}

pub(super) fn of_nodes(nodes: &[&Nodes]) -> Subject {
    let gpus = |nodes: &Nodes| nodes.gpus.values().sum::<u64>();
    let each = |unit, of: &dyn Fn(&Nodes) -> u64| {
        let mut values = Vec::from_iter(nodes.iter().map(|nodes| of(nodes)).filter(|value| *value > 0));
        values.sort_unstable();
        values.dedup_by(|next, kept| next == kept || unit == Unit::Size && is_same_size(*next, *kept));
        Value::Quantity(Quantity::new(unit, values))
    };
    let sum = |unit, of: &dyn Fn(&Nodes) -> u64| {
        let sum = nodes.iter().map(|nodes| of(nodes).saturating_mul(nodes.count)).fold(0, u64::saturating_add);
        Value::Quantity(Quantity::new(unit, Some(sum).filter(|sum| *sum > 0)))
    };
    let names =
        |of: fn(&Nodes) -> &BTreeSet<String>| Value::Names(nodes.iter().flat_map(|nodes| of(nodes)).cloned().collect());
    let typed =
        BTreeSet::from_iter(nodes.iter().flat_map(|nodes| &nodes.gpus).map(|(name, count)| (name.clone(), *count)));
    let lacking = (!typed.is_empty() && nodes.iter().any(|nodes| nodes.gpus.is_empty())).then(|| (String::new(), 0));
    let mut values = BTreeMap::from([
        (Field::Nodes, sum(Unit::Nodes, &|_| 1)),
        (Field::Cores, each(Unit::Cores, &|nodes| nodes.cores)),
        (Field::Threads, each(Unit::Cores, &|nodes| nodes.cpus)),
        (Field::TotalCores, sum(Unit::Cores, &|nodes| nodes.cores)),
        (Field::GpuType, Value::GpuTypes(typed.iter().map(|(name, _)| name.clone()).collect())),
        (Field::Gpus, Value::Gpus(typed.into_iter().chain(lacking).collect())),
        (Field::TotalGpus, sum(Unit::Gpus, &gpus)),
        (Field::Features, names(|nodes| &nodes.features)),
        (Field::Partitions, names(|nodes| &nodes.partitions)),
    ]);
    // Slurm says 1 MiB if nobody has told it.
    if nodes.iter().all(|nodes| nodes.memory_mib > 1) {
        values.insert(Field::Memory, each(Unit::Size, &|nodes| nodes.memory_mib));
        values.insert(Field::MemoryPerCore, each(Unit::Size, &|nodes| nodes.memory_mib / nodes.cores.max(1)));
        values.insert(Field::MemoryPerThread, each(Unit::Size, &|nodes| nodes.memory_mib / nodes.cpus.max(1)));
    }
    let described = [Field::Cores, Field::Memory, Field::Gpus].map(|field| values.get(&field).map(Value::plain));
    let name = Vec::from_iter(described.into_iter().flatten()).join(", ");
    Subject { name, labels: labels(nodes), is_restricted: false, values }
}

fn limits(qos: &Qos) -> BTreeMap<Field, Value> {
    let limit = |unit, most: Option<u64>| Value::Quantity(Quantity { is_limit: true, ..Quantity::new(unit, most) });
    let priority = Quantity::new(Unit::Plain, [qos.priority]);
    BTreeMap::from([
        (Field::TimeLimit, limit(Unit::Time, qos.time_limit)),
        (Field::RunningJobs, limit(Unit::Jobs, qos.running_jobs)),
        (Field::SubmittedJobs, limit(Unit::Jobs, qos.submitted_jobs)),
        (Field::MaxNodes, limit(Unit::Nodes, qos.per_job.nodes)),
        (Field::MaxCores, limit(Unit::Cores, qos.per_job.cpus)),
        (Field::MaxGpus, limit(Unit::Gpus, qos.per_job.gpus)),
        (Field::UserNodes, limit(Unit::Nodes, qos.per_user.nodes)),
        (Field::UserCores, limit(Unit::Cores, qos.per_user.cpus)),
        (Field::UserGpus, limit(Unit::Gpus, qos.per_user.gpus)),
        (Field::Priority, Value::Quantity(priority)),
    ])
}

fn of_partition(resources: &Resources, partition: &Partition, all: &[Nodes]) -> Subject {
    // A PBS queue with no nodes of its own uses those that are tied to none.
    let is_tied = all.iter().any(|nodes| nodes.partitions.contains(&partition.name));
    let is_in =
        |nodes: &&Nodes| if is_tied { nodes.partitions.contains(&partition.name) } else { nodes.partitions.is_empty() };
    let nodes = Vec::from_iter(all.iter().filter(is_in));
    let named = partition.qos.as_ref().map(|name| resources.qos.as_ref().and_then(|all| all.get(name)));
    let qos = named.flatten().unwrap_or(&partition.limits);
    let least = |one: Option<u64>, other: Option<u64>| one.into_iter().chain(other).min();
    let (time_limit, most_nodes) =
        (least(partition.time_limit, qos.time_limit), least(partition.most_nodes, qos.per_job.nodes));
    let mut values = limits(&Qos { time_limit, per_job: Amounts { nodes: most_nodes, ..qos.per_job }, ..qos.clone() });
    values.remove(&Field::Priority);
    // Its QOS may set any limit, and the accounting has not said which.
    if named == Some(None) {
        values.clear();
    }
    let default = Quantity { is_limit: true, ..Quantity::new(Unit::Time, partition.default_time.or(time_limit)) };
    values.extend((named != Some(None)).then_some((Field::DefaultTime, Value::Quantity(default))));
    if !nodes.is_empty() {
        let count: u64 = nodes.iter().map(|nodes| nodes.count).sum();
        // A submit filter can allow less than the nodes have, and shows nowhere.
        let mut bound = |field, unit, of: fn(&Nodes) -> u64| {
            let (Some(Value::Quantity(limit)), Some(step)) =
                (values.get_mut(&field), nodes.iter().map(|nodes| of(nodes)).max())
            else {
                return;
            };
            let whole = step.saturating_mul(most_nodes.unwrap_or(count).min(count));
            // With no limit on nodes, even a number of whole nodes may be the filter's.
            let step = if most_nodes.is_some() { step } else { whole };
            if limit.values.first().is_none_or(|own| *own > whole) {
                *limit = Quantity { step: Some(step), ..Quantity::new(unit, Some(whole).filter(|whole| *whole > 0)) };
            }
        };
        bound(Field::MaxCores, Unit::Cores, |nodes| nodes.cpus);
        bound(Field::MaxGpus, Unit::Gpus, |nodes| nodes.gpus.values().sum());
        if let Some(Value::Quantity(limit)) = values.get_mut(&Field::MaxNodes) {
            limit.all = Some(count);
        }
        if let Some(largest) = nodes.iter().map(|nodes| nodes.memory_mib).max().filter(|size| *size > 1) {
            let step = partition.most_memory_mib.is_none().then_some(largest);
            let most = Quantity { step, ..Quantity::new(Unit::Size, least(Some(largest), partition.most_memory_mib)) };
            values.insert(Field::MaxMemory, Value::Quantity(most));
        }
        values.extend(of_nodes(&nodes).values.into_iter().filter(|(field, _)| *field != Field::Partitions));
    }
    Subject { name: partition.name.clone(), is_restricted: partition.is_restricted, values, ..Subject::default() }
}
