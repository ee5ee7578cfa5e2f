//! The programs that run another program. The commands that ask for a job do so too, but `scheduler` lists those.

use crate::names::is_in;

pub fn is_shell(program: &str) -> bool {
    is_in("bash sh dash zsh ksh csh tcsh fish $SHELL ${SHELL}", program)
}

/// True if it runs the command at the end of its arguments, and passes the terminal on to it.
pub fn passes_terminal(program: &str) -> bool {
    is_in("command env nice numactl scl setarch sudo taskset", program)
        || is_in("apptainer ch-run docker enroot podman podman-hpc shifter singularity uenv", program)
}

/// True if it watches the terminal only to pass keys on to a process that runbook cannot see.
pub fn relays_keys(program: &str) -> bool {
    is_in("docker ffmpeg mpiexec mpirun orterun podman prterun script ssh su sudo", program)
}

/// True if it runs a program of this machine, and has no language or image of its own.
pub fn is_wrapper(program: &str) -> bool {
    is_in("command env exec nice nohup timeout", program)
}

fn is_mpi(program: &str) -> bool {
    is_in("mpiexec mpirun", program)
}

/// True if it runs the first of its words that is no option.
pub fn runs_first_operand(program: &str) -> bool {
    is_wrapper(program) || is_mpi(program) || is_in("aprun ibrun jsrun numactl orterun stdbuf taskset time", program)
}

/// True if any of its arguments may be a script that it runs.
pub fn runs_script(program: &str) -> bool {
    is_wrapper(program) || is_mpi(program) || passes_terminal(program)
}

/// True if it runs a program here, by a call that no shell sees.
pub fn runs_directly(program: &str) -> bool {
    is_wrapper(program) || is_in("parallel setsid watch xargs", program)
}

/// True if a command may stand anywhere in its arguments, also inside a string.
pub fn holds_command(program: &str) -> bool {
    is_wrapper(program) || is_mpi(program) || is_in("bash eval find parallel sh xargs", program)
}

/// True if its output is that of a command in its arguments.
pub fn passes_output(program: &str) -> bool {
    let others = ". eval nohup source stdbuf time timeout watch xargs";
    is_shell(program) || passes_terminal(program) || runs_elsewhere(program) || is_in(others, program)
}

/// True if the command that it runs may be on another machine, or in a container.
pub fn runs_elsewhere(program: &str) -> bool {
    is_mpi(program) || is_in("apptainer clush pbsdsh pdsh singularity ssh", program)
}

/// True if the command that it runs may get another `PATH`.
pub fn may_reset_path(program: &str) -> bool {
    is_in("apptainer clush command env pdsh singularity ssh su sudo", program)
}
