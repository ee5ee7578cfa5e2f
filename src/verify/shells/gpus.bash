# shellcheck shell=bash disable=SC2154
# Lists the GPUs with the runbook at $own or on the PATH, or else with nvidia-smi.
runbook=$(type -P "$own" runbook | head -n 1)
if [[ -n $runbook ]]; then
    "$runbook" gpu --probe
else
    # nvidia-smi ignores CUDA_VISIBLE_DEVICES, so it is told which devices to list.
    [[ ${CUDA_VISIBLE_DEVICES-all} =~ ^[0-9aGM] ]] &&
        nvidia-smi --query-gpu=name,driver_version --format=csv,noheader ${CUDA_VISIBLE_DEVICES:+-i "$CUDA_VISIBLE_DEVICES"}
fi
