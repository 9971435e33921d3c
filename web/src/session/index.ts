export { SessionContext, useSettings, useUser } from './context';
export { useAppObject, useCan, type Permission } from './permission';
