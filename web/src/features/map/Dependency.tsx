import { BaseEdge, type EdgeProps } from '@xyflow/react';
import { cardSize, rowGap } from './layout';

const turn = 16;

/** Joins the right sides of two cards. To another column it runs below the target, clear of the line from its parent. */
export function Dependency({ sourceX, sourceY, targetX, targetY, style, markerEnd }: EdgeProps) {
  const lane = Math.abs(sourceX - targetX) < turn ? targetY : targetY + (cardSize.height + rowGap) / 2;
  const path = `M${sourceX},${sourceY} h${turn} V${lane} H${targetX + turn} V${targetY} H${targetX}`;
  return <BaseEdge path={path} style={style} markerEnd={markerEnd} />;
}
