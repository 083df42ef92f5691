"""What every page does while it cannot reach the server."""

from __future__ import annotations

from nicegui import ui

# NiceGUI shows `#popup` and reconnects. Clicks made meanwhile would all act on its return.
_NOTICE = """<script type="module">
  const popup = document.getElementById('popup');
  new MutationObserver(() => {
    const app = document.getElementById('app'), isCutOff = popup.ariaHidden == 'false';
    popup.role = 'alert';
    popup.children[0].textContent = 'Cut off from the table.';
    popup.children[1].textContent = 'Every command is saved. This page comes back by itself.';
    for (const part of [app, ...document.querySelectorAll('[id^=q-portal]')]) part.inert = isCutOff;
  }).observe(popup, {attributeFilter: ['aria-hidden']});
  addEventListener('keydown', (event) => {
    if (popup.ariaHidden == 'false') event.stopImmediatePropagation();
  }, true);
</script>"""
_STYLE = """<style>
  #app[inert] { opacity: .45; }
  #popup { inset: 0 0 auto; z-index: 10000; gap: 0; margin: 0; padding: .8rem 1rem;
    background: var(--warn-wash); border: 0; border-bottom: 2px solid var(--warn);
    border-radius: 0; text-align: center; }
  #popup[aria-hidden="false"] { transition-delay: .3s !important; }
  #popup > span::before { display: none; }
</style>"""


def add() -> None:
    ui.add_head_html(_STYLE, shared=True)
    ui.add_body_html(_NOTICE, shared=True)
