const circle = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5';

const shapes = {
  back: 'M9.5 3.5 5 8l4.5 4.5',
  branch: 'M8 5.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5M1.5 8h4M10.5 8h4',
  check: 'M3.5 8.5l3 3 6-7',
  chevron: 'M6.5 4l4 4-4 4',
  close: 'M4.5 4.5l7 7M11.5 4.5l-7 7',
  export: 'M8 10V2M5 4.75 8 2l3 2.75M2.5 9v3.5a1 1 0 0 0 1 1h9a1 1 0 0 0 1-1V9',
  file: 'M9 1.75H4.5a1 1 0 0 0-1 1v10.5a1 1 0 0 0 1 1h7a1 1 0 0 0 1-1V5.25L9 1.75v3.5h3.5',
  folder: 'M1.75 4a1 1 0 0 1 1-1H6l1.5 1.75h5.75a1 1 0 0 1 1 1V12a1 1 0 0 1-1 1H2.75a1 1 0 0 1-1-1z',
  help: `${circle}M6.25 6.5a1.75 1.75 0 1 1 2.6 1.5C8.3 8.3 8 8.6 8 9.1M8 11.25v.01`,
  key: 'M5 7.5a3 3 0 1 0 0 6a3 3 0 0 0 0-6M7.25 8.25 13 2.5M11 4.5l2 2',
  link: 'M3 12.5V9a3 3 0 0 1 3-3h7M10 3l3 3-3 3',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.25 10.25l3.25 3.25',
  snapshot: 'M4 2.75a1 1 0 0 1 1-1h6a1 1 0 0 1 1 1V14l-4-2.75L4 14z',
  stop: 'M4.5 4.5h7v7h-7z',
  theme: 'M13.5 9.5A5.75 5.75 0 1 1 6.5 2.5a5 5 0 0 0 7 7',
  timeline: `${circle}M8 4.75V8l2.25 1.5`,
  undo: 'M5.5 3 2.5 6l3 3M2.5 6h7.25a3.5 3.5 0 0 1 0 7H6.5',
  unfold: 'M5 5.5l3-3 3 3M5 10.5l3 3 3-3',
  warning: 'M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.01',
};

export type IconName = keyof typeof shapes;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={shapes[name]} />
    </svg>
  );
}
