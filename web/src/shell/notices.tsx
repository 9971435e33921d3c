import { CloseButton } from '@mantine/core';
import { useDebouncedValue, useLocalStorage } from '@mantine/hooks';
import { Megaphone, WifiOff } from 'lucide-react';
import { useOutage } from '@/api';
import { useSettings } from '@/session';
import { ExternalLink } from '@/ui';
import classes from './shell.module.css';

export function Outage() {
  // A break that mends at the first try, as in a rolling update, is not worth a flash.
  const [reason] = useDebouncedValue(useOutage(), 800);
  return (
    <div role="status" className={classes.outage}>
      {reason && (
        <div className={classes.notice} data-tone="warn">
          <WifiOff size={16} />
          <span>
            <b>Connection lost.</b> This page may be out of date, and will catch up by itself. {reason}
          </span>
        </div>
      )}
    </div>
  );
}

/** The `ui.banner` keys of argocd-cm. A banner that was closed returns when its text changes. */
export function Banner({ position }: { position: 'top' | 'bottom' }) {
  const { uiBannerContent: text, uiBannerURL, uiBannerPermanent, uiBannerPosition } = useSettings();
  const [closed, close] = useLocalStorage({ key: 'kedge.banner', defaultValue: '', getInitialValueInEffect: false });
  if (!text || ![position, 'both'].includes(uiBannerPosition || 'top') || (closed === text && !uiBannerPermanent))
    return null;
  return (
    <div className={classes.notice}>
      <Megaphone size={16} />
      <ExternalLink href={uiBannerURL}>{text}</ExternalLink>
      {!uiBannerPermanent && (
        <CloseButton size="sm" ml="auto" aria-label="Close the banner" onClick={() => close(text)} />
      )}
    </div>
  );
}
