export { SessionContext, useSettings, useUser } from './context';
export { useAppObject, useCan, useCanSome, type Permission } from './permission';
