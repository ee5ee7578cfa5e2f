//! A page's hosts and job ids stand for those of each run.

use crate::cluster::Cluster;
use crate::project::{block, file, run};

#[test]
fn two_tasks_on_one_node_are_not_two_nodes() {
    let cluster = Cluster::up();
    let tasks = |nodes, second| {
        run("unordered", &format!("$ srun -l -n2 -N{nodes} printenv SLURMD_NODENAME\n0: r0601\n1: {second}"))
    };
    let guide = tasks(2, "r0602") + &tasks(1, "r0601") + &tasks(1, "r0602") + &tasks(2, "r0601");
    cluster.project().verify(guide, &[]).ends(3, "pass pass drift drift").says("- 1: r0602");
}

#[test]
fn the_pages_job_id_is_replaced_only_where_it_means_the_job() {
    let cluster = Cluster::up();
    for id in ["12", "12345"] {
        let guide = run("", "$ sbatch --wrap 'mkdir run-$SLURM_JOB_ID'\nSubmitted batch job @")
            + &file("input", "steps = @")
            + &block("run", "bash", "#!/bin/bash\nset -e\nJOB=@\ntest -e slurm-$JOB.out\nseq @ | wc -l >count")
            + &run("exact", "$ cat count input\n@\nsteps = @\n$ ls -d run-@\nrun-@\n$ squeue -h -t all -j @ -o %i\n@");
        cluster.project().verify(guide.replace('@', id), &[]).ends(0, "pass pass pass pass");
    }
}

#[test]
fn a_node_that_has_left_an_ending_job_is_still_one_of_its_nodes() {
    let folder = tempfile::tempdir().unwrap();
    let epilog = folder.path().join("epilog");
    std::fs::write(&epilog, "#!/bin/sh\n[ $SLURMD_NODENAME = node2 ] || /bin/sleep 3\n").unwrap();
    std::fs::set_permissions(&epilog, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let cluster = Cluster::with(&[("CLUSTER_SLURM_EXTRA", &format!("Epilog={}", epilog.display()))]);
    let guide = run("unordered", "$ srun -l -N2 printenv SLURMD_NODENAME; sleep 1\n0: r0601\n1: r0602");
    cluster.project().verify(guide, &[]).ends(0, "pass");
}
