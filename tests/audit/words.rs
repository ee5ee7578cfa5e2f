//! Misspelt variables, and words that disagree with the script beside them.

use indoc::indoc;

use crate::finds_what_is_marked;

#[test]
fn a_misspelt_variable_is_found_where_it_is_set_or_used() {
    let page = indoc! {"
        ```bash
        export OMP_NUM_THREAD=4 « misspelt-variable
        OPM_PLACES=cores ./solve « misspelt-variable
        export OMP_STACK_SIZE=64M « misspelt-variable
        echo ${CUDA_VISIBLE_DEVICE} « misspelt-variable
        export LD_LIBRARY_PATH=/opt/lib:$LD_LIBARY_PATH « misspelt-variable
        export OMP_NUM_THREADS=4 GOMP_STACKSIZE=64 DYLD_LIBRARY_PATH=a LD_LIBRARY_PATH_X=a LD_BIND_NOT=1 LD_FLAGS=-g
        OMP_PLACE=mine
        cd $SLURM_TMPDIR/$OMP_PLACE/$CUDA_PATH
        ```

        Set `OMP_PROC_BND` too. « misspelt-variable?

        ```c
        int OMP_NUM_TEAM=1;
        ```
    "};
    finds_what_is_marked(&[("a.md", page)]).says("`OMP_NUM_THREAD` is a misspelling of `OMP_NUM_THREADS`");
}

#[test]
fn a_comment_is_held_against_its_option() {
    let wrong = [
        "#SBATCH --time=02:00:00  # 30 minutes",
        "#SBATCH -t 30  # Run for 30 hours",
        "#SBATCH -N 4  # two nodes",
        "#SBATCH --ntasks-per-node=8  # 4 MPI ranks per node",
        "#SBATCH --mem=4G  # 8 GB of memory",
        "#SBATCH --gres=gpu:a100:2  # 1 GPU",
        "# Ask for 3 nodes\n#SBATCH --nodes=2",
        "#PBS -l walltime=01:00:00  # 2 hours",
        "#PBS -l select=2:ncpus=4  # 3 nodes",
    ];
    let right = [
        "#SBATCH --time=01:30:00  # 1 hour 30 minutes",
        "#SBATCH --time=1-00:00:00  # 24 hours",
        "#SBATCH --time=10  # at most 2 days",
        "#SBATCH --mem=4000  # 4GB",
        "#SBATCH -N2\n#SBATCH --ntasks-per-node=8  # 16 tasks",
        "#SBATCH --ntasks-per-node=8  # 2 tasks per GPU",
        "#SBATCH --cpus-per-task=4  # Each core gives 2 GB",
        "#SBATCH --gres=nvme:100  # 50 GB",
        "#PBS -l select=2:ncpus=4  # 8 cores",
    ];
    let blocks =
        wrong.map(|lines| format!("{lines} « contradicted-option?")).into_iter().chain(right.map(String::from));
    let page: String = blocks.map(|lines| crate::fenced(&lines) + "\n").collect();
    finds_what_is_marked(&[("a.md", &page)])
        .says("the comment says \"30 minutes\", and the script asks for `--time=02:00:00`");
}

#[test]
fn the_sentence_above_a_script_is_held_against_it() {
    let markdown = indoc! {"
        This job runs on 4 nodes for one hour:

        ```bash
        #!/bin/bash
        #SBATCH --nodes=2 « contradicted-option?
        #SBATCH --time=60
        ```

        A node has 4 GPUs. This job copies 100 GB, and uses one GPU:

        ```bash
        #!/bin/bash
        #SBATCH --gpus=1 --mem=8G
        ```
    "};
    let rst = indoc! {"
        This job runs on 4 nodes:

        .. code-block:: bash

           #!/bin/bash
           #SBATCH --nodes=2 « contradicted-option?

        This job runs on 4 nodes::

           #!/bin/bash
           #SBATCH --nodes=2 « contradicted-option?
    "};
    finds_what_is_marked(&[("a.md", markdown), ("b.rst", rst)]);
}

#[test]
fn a_script_goes_to_its_own_scheduler() {
    let (slurm, pbs) = (crate::fenced("#SBATCH --time=5"), crate::fenced("#PBS -q main"));
    let both = format!("For PBS, save `old.sh`:\n\n{pbs}\nFor Slurm, save `new.sh`:\n\n{slurm}\n");
    finds_what_is_marked(&[
        ("a.md", &format!("{slurm}\n```console\n$ qsub job.sh « foreign-command?\n```")),
        ("b.md", &format!("{pbs}\nRun `sbatch job.sh`. « foreign-command?")),
        ("c.md", &format!("{slurm}\n```bash\nbsub job.sh « foreign-command?\n```")),
        ("d.md", &format!("{both}```bash\nqsub old.sh\nsbatch new.sh\nqsub new.sh « foreign-command?\nqsub x.sh\n```")),
        ("e.md", &format!("{slurm}\nUnder PBS, this was `qsub job.sh`.")),
    ])
    .says("`qsub` submits to PBS, and the script is for Slurm");
}

#[test]
fn a_fence_inside_an_html_comment_is_no_code() {
    let fence = "```bash\nsbatch --memory=4G job.sh\n```";
    let pages = [
        format!("<!-- Old:\n\n{fence} -->\n"),
        format!("<div>\n<!-- Old:\n\n{fence}\n\n-->\n</div>\n"),
        format!("- One\n\n    <!-- Old:\n\n{fence}\n\n-->\n"),
        "<!--\n```bash\n-->\n".to_owned(),
        "```html\n<!--\n```\n\n```bash\nsbatch --memory=4G job.sh « unknown-option\n```\n\n<!-- -->\n".to_owned(),
    ];
    for builder in [("runbook.toml", ""), ("mkdocs.yml", "site_name: A"), ("docs/conf.py", "")] {
        let paths = ["docs/a.md", "docs/b.md", "docs/c.md", "docs/d.md", "docs/e.md"];
        let files = paths.into_iter().zip(pages.iter().map(String::as_str));
        finds_what_is_marked(&Vec::from_iter(files.chain([builder])));
    }
}

#[test]
fn what_only_runbook_does_not_render_is_no_finding() {
    let settings = indoc! {"
        site_name: A
        INHERIT: gone.yml « site-warning?
        plugins: [glightbox, macros]
        extra_javascript: [https://cdn.example.org/a.js]
    "};
    finds_what_is_marked(&[("mkdocs.yml", settings), ("docs/index.md", "# A\n\n{{ own_macro() }}")]);
}
