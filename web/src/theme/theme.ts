import { createTheme, type CSSVariablesResolver } from '@mantine/core';

const close = { closeButtonProps: { 'aria-label': 'Close' } };

export const theme = createTheme({
  fontFamily: 'Inter, system-ui, sans-serif',
  fontSizes: { xs: '0.75rem', sm: '0.875rem', md: '1rem', lg: '1.125rem', xl: '1.5rem' },
  spacing: { xs: '0.5rem', sm: '0.75rem', md: '1rem', lg: '1.5rem', xl: '2rem' },
  headings: {
    fontWeight: '600',
    sizes: {
      h1: { fontSize: '1.5rem', lineHeight: '1.3' },
      h2: { fontSize: '1rem', lineHeight: '1.4' },
      h3: { fontSize: '0.875rem', lineHeight: '1.4' },
      h4: { fontSize: '0.875rem', lineHeight: '1.4' },
    },
  },
  defaultRadius: 6,
  primaryColor: 'brand',
  primaryShade: 7,
  cursorType: 'pointer',
  respectReducedMotion: true,
  black: '#171c28',
  // prettier-ignore
  colors: {
    brand: ['#eef1ff', '#dde3fd', '#bcc7fa', '#a3b2f9', '#93a5f8', '#6c83ee', '#526be4', '#3b54d6', '#3046b8', '#283a96'],
    gray: ['#f7f8fa', '#f0f2f6', '#e6e9ef', '#dde1e9', '#c9cfdb', '#9aa3b5', '#5d677b', '#475064', '#30384a', '#171c28'],
    dark: ['#e2e6ee', '#c3c9d6', '#9ba4b6', '#7c869b', '#323a4b', '#283040', '#1e2431', '#161b26', '#0f131b', '#0a0d13'],
    // The shades that carry or lie under text are darker than Mantine's, for contrast.
    red: ['#fef1f1', '#fde3e3', '#fbc4c4', '#fca5a5', '#f98b8b', '#ef5b5b', '#c92a2a', '#c22525', '#a81e1e', '#8f1a1a'],
  },
  components: {
    Text: { defaultProps: { size: 'sm' } },
    Anchor: { defaultProps: { inherit: true } },
    Button: { styles: { root: { fontWeight: 500 } } },
    Badge: { defaultProps: { variant: 'default', radius: 'sm', tt: 'none', fw: 500, fz: 'xs' } },
    Tooltip: {
      defaultProps: { multiline: true, maw: 360, fz: 'xs', events: { hover: true, focus: true, touch: true } },
    },
    Modal: {
      defaultProps: { ...close, overlayProps: { backgroundOpacity: 0.45 } },
      styles: { title: { fontWeight: 600 } },
    },
    Drawer: { defaultProps: { ...close, position: 'right' }, styles: { title: { fontWeight: 600 } } },
    Notification: { defaultProps: { ...close, withBorder: true } },
    Menu: { defaultProps: { shadow: 'md', position: 'bottom-end', withInitialFocusPlaceholder: false } },
    Table: { defaultProps: { verticalSpacing: 'xs', horizontalSpacing: 'md' } },
  },
});

export const variables: CSSVariablesResolver = () => ({
  // For bars and lines, which need less contrast than text does.
  variables: {
    '--k-good-fill': '#22b07d',
    '--k-bad-fill': '#e5484d',
    '--k-warn-fill': '#f0a92b',
    '--k-busy-fill': '#3c96ee',
    '--k-calm-fill': '#8d97ab',
  },
  light: {
    '--mantine-color-placeholder': '#6b7488',
    '--mantine-color-anchor': '#3b54d6',
    '--k-canvas': '#f7f8fa',
    '--k-surface': '#ffffff',
    '--k-hover': '#f3f5f9',
    '--k-border': '#e1e5ec',
    '--k-line': '#aeb7c8',
    '--k-accent': '#3b54d6',
    '--k-accent-bg': '#eef1ff',
    '--k-good': '#0f7048',
    '--k-good-bg': '#e6f6ee',
    '--k-bad': '#b92020',
    '--k-bad-bg': '#fdecec',
    '--k-warn': '#8a5300',
    '--k-warn-bg': '#fdf3dc',
    '--k-busy': '#0b62b4',
    '--k-busy-bg': '#e7f2fd',
    '--k-calm': '#545e72',
    '--k-calm-bg': '#eef0f4',
  },
  dark: {
    '--mantine-color-placeholder': '#8d97ab',
    '--mantine-color-anchor': '#a3b2f9',
    '--mantine-color-error': '#f98b8b',
    '--k-canvas': '#0f131b',
    '--k-surface': '#161b26',
    '--k-hover': '#1e2431',
    '--k-border': '#283040',
    '--k-line': '#4f5a73',
    '--k-accent': '#a3b2f9',
    '--k-accent-bg': '#212a4d',
    '--k-good': '#5fd3a0',
    '--k-good-bg': '#132e26',
    '--k-bad': '#fb9494',
    '--k-bad-bg': '#3a1c21',
    '--k-warn': '#f0bf5e',
    '--k-warn-bg': '#352a14',
    '--k-busy': '#7dbcf8',
    '--k-busy-bg': '#152a42',
    '--k-calm': '#aab2c3',
    '--k-calm-bg': '#242b3a',
  },
});
