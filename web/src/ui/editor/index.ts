export { DiffView } from './DiffView';
export { parseYaml, toYaml } from './yaml';
export { YamlEditor } from './YamlEditor';
