// Reading what a chart has rendered.

export const ofKind = (objects, ...kinds) => objects.filter(({ kind }) => kinds.includes(kind));

/** The pod template of a component, or of the first workload. */
export const podOf = (objects, component = '') =>
  ofKind(objects, 'Deployment', 'DaemonSet').find(({ metadata }) =>
    metadata.name.endsWith(component),
  ).spec.template;

export const containerOf = (objects, component?) => podOf(objects, component).spec.containers[0];

/** Each as `<namespace or *> <verb> <resource>`. */
export const rightsIn = (objects) =>
  ofKind(objects, 'Role', 'ClusterRole').flatMap(({ metadata: { namespace = '*' }, rules }) =>
    rules.flatMap(({ resources, verbs }) =>
      resources.flatMap((resource) => verbs.map((verb) => `${namespace} ${verb} ${resource}`)),
    ),
  );

/** Those rights, from lines such as `* get,list nodes`. */
export const rights = (...lines) =>
  lines.flatMap((line) => {
    const [namespace, verbs, resource] = line.split(' ');
    return verbs.split(',').map((verb) => `${namespace} ${verb} ${resource}`);
  });
