import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { ROW_HEIGHT, ScrollScale } from './scrolling';

interface Scroll {
  scale: ScrollScale;
  top: number;
  /** The height that shows rows, below the header. */
  viewport: number;
  scrollTo(top: number): void;
  onScroll(): void;
  onWheel(event: WheelEvent): void;
}

export function useScroll(scroller: RefObject<HTMLElement>, rowCount: number): Scroll {
  const [viewport, setViewport] = useState(0);
  const [shownTop, setShownTop] = useState(0);
  // Events come faster than renders, and the scroll bar rounds, so the exact position is kept here.
  const latest = useRef({ top: 0, scrollTop: 0 });
  const scale = new ScrollScale(rowCount, viewport);

  useLayoutEffect(() => {
    const element = scroller.current!;
    const measure = () => setViewport(Math.max(element.clientHeight - ROW_HEIGHT, 0));
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);

  function remember(top: number): void {
    latest.current = { top, scrollTop: scroller.current!.scrollTop };
    setShownTop(top);
  }

  function scrollTo(top: number): void {
    scroller.current!.scrollTop = scale.scrollTopAt(scale.clamp(top));
    remember(scale.clamp(top));
  }

  function onScroll(): void {
    const { scrollTop } = scroller.current!;
    if (scrollTop !== latest.current.scrollTop) remember(scale.topAt(scrollTop));
  }

  /** Left to a scaled scroll bar, one notch of the wheel would skip rows unseen. */
  function onWheel(event: WheelEvent): void {
    if (!scale.isScaled || event.ctrlKey || event.shiftKey) return;
    const unit = [1, ROW_HEIGHT, viewport][event.deltaMode] ?? 1;
    const top = scale.clamp(latest.current.top + event.deltaY * unit);
    if (top === latest.current.top) return;
    event.preventDefault();
    event.stopPropagation();
    scroller.current!.scrollLeft += event.deltaX * unit;
    scrollTo(top);
  }

  return { scale, top: scale.clamp(shownTop), viewport, scrollTo, onScroll, onWheel };
}
