// Where a story's text is scrolled to: the number of the paragraph at the top, and the share of it that has passed.
class Place {
  constructor(text, onMove) {
    this.text = text;
    this.chapters = [...text.querySelectorAll("[data-chapter]")];
    text.addEventListener("scroll", () => {
      clearTimeout(this.pending);
      this.pending = setTimeout(onMove, 80);
    });
  }

  // The place in a list of the last element that begins above this height in the frame.
  lastAbove(elements, height) {
    const frame = this.text.getBoundingClientRect();
    let [low, high] = [-1, elements.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (elements[middle].getBoundingClientRect().top <= frame.top + height * frame.height) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  get at() {
    const block = this.lastAbove(this.text.children, 0), box = this.text.children[block]?.getBoundingClientRect();
    return box ? Math.round(1000 * (block + Math.min(0.999, (this.text.getBoundingClientRect().top - box.top) / (box.height || 1)))) / 1000 : 0;
  }

  get chapter() {
    return Number(this.chapters[this.lastAbove(this.chapters, 0.5)]?.dataset.chapter ?? -1);
  }

  // Paragraphs out of view have only a guessed height, so the aim is corrected as they are laid out.
  aim(element, target) {
    cancelAnimationFrame(this.scrolling);
    const aim = (tries) => {
      const frame = this.text.getBoundingClientRect();
      this.text.scrollTop += target(element.getBoundingClientRect(), frame) - frame.top;
      this.scrolling = tries ? requestAnimationFrame(() => aim(tries - 1)) : null;
    };
    if (element) aim(6);
  }

  restore(at) {
    if (at) this.aim(this.text.children[Math.floor(at)], (box) => box.top + (at % 1) * box.height);
    else this.aim(this.text, (box) => box.top - this.text.scrollTop);
  }

  // On a narrow screen the whole frame may be out of view.
  show(element, height = 0.5) {
    this.aim(element, (box, frame) => box.top + Math.min(box.height, 24) / 2 - height * frame.height);
    const top = element?.getBoundingClientRect().top;
    if (top < 0 || top > innerHeight - 24) this.text.scrollIntoView({ block: "nearest" });
  }
}
