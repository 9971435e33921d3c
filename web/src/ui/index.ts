export { appPath, joinValues, setPath, splitValues, useListParam, useParam, useSetParams } from './address';
export { ConfirmDelete } from './ConfirmDelete';
export { plural, sentence, shortRevision, webAddress } from './format';
export { GuardedButton, GuardedMenuItem } from './guarded';
export { Facts, Page, Panel } from './Page';
export { Empty, Failure, Loaded, Loading } from './states';
export { ConnectionBadge, HealthBadge, healthTone, lookOf, PhaseBadge, SyncBadge, type Tone } from './status';
export { Ago, ExternalLink, Revision } from './values';
export { Facet, SearchBox } from './filters';
