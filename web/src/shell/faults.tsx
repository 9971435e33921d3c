import { Anchor } from '@mantine/core';
import { Link, useRouteError } from 'react-router';
import { Empty, Failure, Page } from '@/ui';

export function NotFound() {
  return (
    <Page title="Not found">
      <Empty title="There is no such page">
        <Anchor component={Link} to="/applications">
          Go to the Applications
        </Anchor>
      </Empty>
    </Page>
  );
}

/** A reload also mends a page whose script an upgrade has replaced. */
export function Crash() {
  return <Failure error={useRouteError()} retry={() => location.reload()} />;
}
