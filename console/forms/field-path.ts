/** Whether `path` is `parentPath` or lies inside it: `items` contains `items[].id`, but not `itemsTotal`. */
export const containsPath = (parentPath: string, path: string): boolean =>
  path.startsWith(parentPath) && /^($|[.[])/.test(path.slice(parentPath.length));
