import { Button, Group, NativeSelect, Text } from '@mantine/core';
import { FitAddon } from '@xterm/addon-fit';
import { Terminal as Xterm } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';
import { Lock } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { apiUrl, cspNonce } from '@/api';
import { Empty, Loaded, Loading, useParam } from '@/ui';
import { useAppCan, useScope } from '../context';
import { containersOf } from '../model/manifest';
import type { Resource } from '../model/resources';
import { useLive } from '../queries';
import classes from './drawer.module.css';

const createPlain = document.createElement.bind(document);

/** xterm styles itself with <style> elements and, for true colour, style attributes. The page's policy refuses both as they are. */
function createElement(tag: string) {
  const element = createPlain(tag);
  const set = element.setAttribute.bind(element);
  if (tag === 'style') element.nonce = cspNonce;
  element.setAttribute = (name, value) => (name === 'style' ? void (element.style.cssText = value) : set(name, value));
  return element;
}

const styledDocument = new Proxy(document, {
  get(target, name) {
    const value: unknown = name === 'createElement' ? createElement : Reflect.get(target, name);
    return typeof value === 'function' ? (value.bind(target) as unknown) : value;
  },
});

/** The scroll bar's <style> ignores documentOverride in xterm 6.0, so the real document is made to do the same meanwhile. */
function open(terminal: Xterm, parent: HTMLElement) {
  Object.assign(document, { createElement });
  try {
    terminal.open(parent);
  } finally {
    Reflect.deleteProperty(document, 'createElement');
  }
}

export function Terminal({ pod }: { pod: Resource }) {
  const { app, name: appName, appNamespace } = useScope();
  const can = useAppCan('create', 'exec');
  const { query, manifest } = useLive(pod);
  const [asked, setContainer] = useParam('container');
  const [attempt, setAttempt] = useState(0);
  if (!can.allowed)
    return can.reason ? (
      <Empty title="You may not open terminals" icon={<Lock size={20} />}>
        {can.reason}
      </Empty>
    ) : (
      <Loading />
    );
  if (!manifest) return <Loaded query={query}>{() => null}</Loaded>;
  const containers = containersOf(manifest);
  const container = containers.includes(asked) ? asked : containers[0];
  const url = apiUrl('/terminal', {
    query: {
      appName,
      appNamespace,
      projectName: app.spec?.project,
      namespace: pod.namespace,
      pod: pod.name,
      container,
    },
  });
  return (
    <div className={classes.fill}>
      <Group gap="xs">
        <NativeSelect
          size="xs"
          aria-label="Container"
          value={container}
          onChange={(event) => setContainer(event.currentTarget.value)}
          data={containers}
        />
        <Button size="xs" variant="default" onClick={() => setAttempt(attempt + 1)}>
          New shell
        </Button>
      </Group>
      <Shell key={`${url} ${attempt}`} url={url.replace(/^http/, 'ws')} />
    </div>
  );
}

function Shell({ url }: { url: string }) {
  const screen = useRef<HTMLDivElement>(null);
  const [state, setState] = useState('Connecting…');
  useEffect(() => {
    const parent = screen.current!;
    const fontFamily = getComputedStyle(parent).getPropertyValue('--mantine-font-family-monospace');
    const terminal = new Xterm({
      documentOverride: styledDocument,
      fontFamily,
      fontSize: 13,
      cursorBlink: true,
      minimumContrastRatio: 4.5,
      scrollback: 5000,
    });
    const fit = new FitAddon();
    terminal.loadAddon(fit);
    open(terminal, parent);
    // Escape would otherwise close the drawer on anybody who uses vi.
    terminal.textarea?.setAttribute('data-mantine-stop-propagation', 'true');

    const socket = new WebSocket(url);
    const send = (message: object) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));
    const resize = () => send({ operation: 'resize', cols: terminal.cols, rows: terminal.rows });
    terminal.onData((data) => send({ operation: 'stdin', data }));
    terminal.onResize(resize);
    socket.onopen = () => {
      setState('Connected');
      resize();
      terminal.focus();
    };
    socket.onmessage = (event: MessageEvent<string>) =>
      terminal.write((JSON.parse(event.data) as { data?: string }).data ?? '');
    socket.onclose = ({ wasClean }) =>
      setState(wasClean ? 'The shell has ended' : 'The connection failed. A proxy in between must pass WebSockets.');
    const observer = new ResizeObserver(() => fit.fit());
    observer.observe(parent);
    return () => {
      observer.disconnect();
      socket.onclose = socket.onmessage = null;
      socket.close();
      terminal.dispose();
    };
  }, [url]);
  return (
    <>
      <div className={classes.terminal}>
        <div ref={screen} />
      </div>
      <Text size="xs" c="dimmed" role="status">
        {state}
      </Text>
    </>
  );
}
