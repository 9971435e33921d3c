export { Cursor, isEmpty } from './cursor';
export {
  CheckField,
  FileField,
  NumberField,
  SelectField,
  SuggestField,
  TagsField,
  TextField,
  type Suggestions,
} from './fields';
export { Form, FormDialog, type Attempt } from './Form';
export { Cards, Fields, More, Rows, Section } from './layout';
export { rebaseOrThrow, same } from './merge';
export { explainTaken, saveEdit, useOnce } from './saving';
export { MapField } from './MapField';
export { useDraft } from './useDraft';
export { DeployedWarning, Warning } from './Warning';
export { LeaveGuard } from './LeaveGuard';
