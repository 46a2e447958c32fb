/** How a pod's one container is confined, by the guest's kernel and not by its spec. */
export async function confinementOf(machine, { metadata, status }) {
  const [{ containerID, restartCount }] = status.containerStatuses;
  const id = containerID.replace('containerd://', '');
  const output = await machine.run(`
    cd /sys/fs/cgroup/kubepods/burstable/pod${metadata.uid}/${id} || exit
    process=/proc/$(head -n 1 cgroup.procs)
    cat $process/status
    echo "Limit: $(cat memory.max)"
    echo "Kills: $(sed -n 's/^oom_kill //p' memory.events)"
    echo "Write: $(touch $process/root/new 2>&1)"`);
  const field = (name) => {
    const [, value] = new RegExp(`^${name}:\\s(.*)`, 'm').exec(output) ?? [];
    if (value === undefined) throw new Error(`The guest gave no ${name}:\n${output}`);
    return value;
  };
  return {
    user: parseInt(field('Uid')),
    capabilities: parseInt(field('CapEff'), 16),
    hasSeccompFilter: field('Seccomp') === '2',
    hasReadOnlyRoot: field('Write').endsWith('Read-only file system'),
    memoryLimitMiB: Number(field('Limit')) / 2 ** 20,
    outOfMemoryKills: Number(field('Kills')),
    restartCount,
  };
}
