from anchorviz.ui.page import render

render()
